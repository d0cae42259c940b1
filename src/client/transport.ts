export interface WireRequest {
  method: 'GET' | 'POST';
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** Whether sending it twice does no harm. */
  repeatable?: boolean;
}

export interface WireResponse {
  status: number;
  body: AsyncIterable<string>;
}

/** Carries one request to a server, with its token. It is all that differs between platforms. */
export type Transport = (request: WireRequest) => Promise<WireResponse>;
