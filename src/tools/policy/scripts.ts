import {
  type AndOr,
  type CompoundList,
  type ParsedScript,
  type PipelineNode,
  parse,
  type Statement,
} from 'unbash';
import { clip } from '../../protocol/text.ts';
import { ask, askUnclear, type Call, type Inquiry, printed } from './call.ts';
import { TooComplex } from './findings.ts';
import { readable, UNKNOWN } from './marks.ts';
import { distinct, either, ends, type Flow, type State } from './state.ts';
import { Expander } from './words.ts';

export const shown = (command: string) => readable(clip(command.trim(), 300));

export type Node = Statement | CompoundList | AndOr | PipelineNode;
type Span = { pos: number; end: number };

/** Where in the command line the walk is. */
export interface Context {
  walk(node: Node, state: State, context: Context): Flow;
  inquiry: Inquiry;
  source: string;
  depth: number;
  /** The depth of the function call that is running, or 0. */
  scope: number;
  input: string;
  output: string[];
  /** The states in which a loop or a function was left early. */
  left: State[];
  /** What is judged when the shell ends: traps, and functions that nothing called. */
  atExit: ((state: State) => void)[];
  called: Set<Node>;
}

export function subshell(context: Context, state: State, run: (context: Context) => Flow): Flow {
  const inner: Context = { ...context, left: [], atExit: [] };
  const last = ends(run(inner), either(inner.left));
  for (const judge of inner.atExit)
    for (const each of last.length > 0 ? last : [state]) judge(each);
  return either([state]);
}

export function evaluate(source: string, state: State, context: Context): Flow {
  context.inquiry.findings.spend(source.length);
  if (source.includes(UNKNOWN)) context.inquiry.findings.writeAnywhere();
  return script(parse(source), state, { ...context, source });
}

function script(parsed: ParsedScript | undefined, state: State, outer: Context): Flow {
  if (!parsed) throw new TooComplex();
  const context = { ...outer, source: parsed.source ?? outer.source };
  const [error] = parsed.errors ?? [];
  if (error) {
    context.inquiry.findings.writeAnywhere();
    ask(
      callAt(parsed, state, context),
      'unclear',
      `This is not valid bash: ${clip(error.message, 80)}.`,
    );
  }
  return sequence(parsed.commands, state, context);
}

export function sequence(nodes: readonly Node[], state: State, context: Context): Flow {
  return nodes.reduce((flow, node) => walkFrom(node, ends(flow), state, context), either([state]));
}

/** A part that seems out of reach is judged all the same, in the `fallback` state. */
export function walkFrom(node: Node, states: State[], fallback: State, context: Context): Flow {
  if (states.length === 0) context.walk(node, fallback, { ...context, left: [] });
  const flows = states.map((state) => context.walk(node, state, context));
  return {
    passed: distinct(flows.flatMap(({ passed }) => passed)),
    failed: distinct(flows.flatMap(({ failed }) => failed)),
  };
}

export function callAt({ pos, end }: Span, state: State, context: Context): Call {
  const { inquiry, source, input, output } = context;
  return {
    ...inquiry,
    text: shown(source.slice(pos, end)),
    words: [],
    state,
    input,
    output,
    interpret(text, start) {
      const inner = { ...context, scope: 0, input: UNKNOWN, output: this.output };
      if (text === UNKNOWN) askUnclear(this, 'which script this would run');
      else subshell(inner, start, (shell) => evaluate(text, start, shell));
    },
  };
}

export function expanderIn(state: State, context: Context): Expander {
  return new Expander(context.inquiry, state, (parsed, piped) => {
    const inner = { ...context, input: piped ? UNKNOWN : context.input, output: [] };
    subshell(inner, state, (shell) => script(parsed, state, shell));
    return printed(inner.output).trimEnd();
  });
}
