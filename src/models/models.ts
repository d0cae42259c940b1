/** What the server knows of the models across tasks. */
export class Models {
  constructor(readonly now: () => number) {}
}
