import type { Duplex } from 'node:stream';
import { admits, admitsAddress, type Destination, hostOf } from './hosts.ts';

const MAX_BLOCKED = 10;

/** Which hosts one sandbox may reach at this moment. */
export class Gate {
  #hosts: readonly string[];
  readonly #blocked = new Set<string>();
  /** The connections that last only as long as the current command. */
  readonly #passing = new Set<Duplex>();

  constructor(private readonly standing: readonly string[]) {
    this.#hosts = standing;
  }

  open(hosts: readonly string[]): void {
    this.#hosts = [...this.standing, ...hosts];
    this.#blocked.clear();
  }

  /** Ends what `open` allowed, and returns the hosts that were refused since. */
  close(): string[] {
    this.#hosts = this.standing;
    for (const client of this.#passing) client.destroy();
    this.#passing.clear();
    return [...this.#blocked];
  }

  admit(client: Duplex, destination: Destination): boolean {
    if (admits(this.standing, destination)) return true;
    if (!admits(this.#hosts, destination)) {
      if (this.#blocked.size < MAX_BLOCKED) this.#blocked.add(hostOf(destination));
      return false;
    }
    if (!this.#passing.has(client)) client.once('close', () => this.#passing.delete(client));
    this.#passing.add(client);
    return true;
  }

  admitsAddress(address: string, port: number): boolean {
    return admitsAddress(this.#hosts, address, port);
  }
}
