/** How busy each agent is. */
export class AgentLoad {
  constructor(readonly now: () => number) {}
}
