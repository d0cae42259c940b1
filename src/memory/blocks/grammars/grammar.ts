import type { Node } from 'web-tree-sitter';
import type { Kind } from '../definition.ts';

/** What a node defines. */
export interface Defined {
  kind: Kind;
  /** Its line is where the signature begins. */
  named: Node | null | undefined;
  /** If it is not the text of `named`. */
  name?: string;
  /** Ends the signature, and holds any members. */
  body?: Node | null;
}

/** A kind alone means that the node has the fields `name` and `body`. Nodes are to be looked into. */
export type Rule = Kind | ((node: Node) => Defined | Node[] | undefined);

/** How to tell a function's body from its lines alone, so that it need not be parsed. */
export interface Bodies {
  head: RegExp;
  /** The last line of the head, if `head` matches its first. */
  headEnd?: RegExp;
  /** The line after the body. */
  end: RegExp;
  /** A statement to stand for the body, in a language that needs one. */
  filler?: string;
}

export const CLOSING_BRACE = /^\s*\}[);,]*(?: *\/\/.*)?$/;

/** Parameters and then a brace, as in C and its heirs. */
export const BRACED: Bodies = {
  head: /^(?=.*\{$)(?!.*\b(?:class|record|struct|namespace|if)\b).*\)[\w\s,.:?|\\]*\{$/,
  end: CLOSING_BRACE,
};

/** Which nodes of a language's syntax tree matter. No other is entered. */
export interface Grammar {
  rules: Record<string, Rule>;
  /** Nodes around a definition that are part of it, such as `export`. */
  wrappers?: string[];
  /** Nodes that hold definitions and are none, such as `#if`. */
  groups?: string[];
  /** A node that belongs to the definition after it. */
  decorator?: string;
  /** Whether documentation is a string at the start of the body. */
  docstrings?: boolean;
  /** Whether a long function may serve as a module. */
  closures?: boolean;
  bodies: Bodies;
  /** What the parser cannot read, and what to show it instead. No line may be added or lost. */
  rewrites?: [RegExp, string][];
}

export function field(node: Node | null | undefined, name: string): Node | null {
  return node?.childForFieldName(name) ?? null;
}

/** The last name of a type, without its arguments: `Map` for `&'a mut std::Map<K, V>`. */
export function bareType(type: Node | null): string {
  const [path = ''] = (type?.text ?? '').slice(0, 200).split(/(?<=\w)[<[]/);
  return path.match(/[\p{L}\p{N}_]+/gu)?.at(-1) ?? path;
}
