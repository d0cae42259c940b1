/** The methods that explain what happened. */
export const INSIGHT_METHODS = {} as const;
