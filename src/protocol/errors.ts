/** What each kind of error is called on the wire: its JSON-RPC code and its HTTP status. */
export const ERROR_KINDS = {
  parse: { code: -32700, status: 400 },
  bad_request: { code: -32600, status: 400 },
  unknown_method: { code: -32601, status: 404 },
  invalid: { code: -32602, status: 400 },
  internal: { code: -32603, status: 500 },
  config: { code: 1000, status: 400 },
  unauthorized: { code: 1001, status: 401 },
  forbidden: { code: 1002, status: 403 },
  not_found: { code: 1003, status: 404 },
  conflict: { code: 1004, status: 409 },
  too_large: { code: 1005, status: 413 },
  rate_limited: { code: 1006, status: 429 },
  unavailable: { code: 1007, status: 503 },
} as const;

export type ErrorKind = keyof typeof ERROR_KINDS;

export interface WireError {
  code: number;
  message: string;
  data: { kind: ErrorKind };
}

/** An error that a person can act on. It crosses the wire whole. */
export class AgencyError extends Error {
  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }

  static fromWire({ data, message }: WireError): AgencyError {
    return new AgencyError(data.kind, message);
  }

  toWire(): WireError {
    return { code: ERROR_KINDS[this.kind].code, message: this.message, data: { kind: this.kind } };
  }
}

export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null)?.message;
  return typeof message === 'string' ? message : String(error);
}

/** The code of a failed system call, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | null)?.code;
}

/** Whether the other end dropped the connection. */
export function isDropped(error: unknown): boolean {
  return /ECONNRESET|EPIPE/.test(codeOf(error) ?? '');
}
