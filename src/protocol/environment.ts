/** A submitter's variables, keys and all. */
export type Environment = Readonly<Record<string, string | undefined>>;
