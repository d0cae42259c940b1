import { parse } from 'yaml';
import * as z from 'zod';
import { Concern } from '../../protocol/policy.ts';
import files from './built-in/files.yaml?raw';
import git from './built-in/git.yaml?raw';
import network from './built-in/network.yaml?raw';
import packages from './built-in/packages.yaml?raw';
import shell from './built-in/shell.yaml?raw';
import system from './built-in/system.yaml?raw';
import toolchains from './built-in/toolchains.yaml?raw';

const words = (text: string) => text.trim().split(/\s+/);
const Words = z.string().transform(words);
const Pattern = z.string().transform((source) => new RegExp(source));
const Kind = Concern.shape.kind;

/** How a program reads its arguments. */
const Syntax = z.object({
  /** Options that take a value. */
  values: Words,
  /** Options whose value, if any, is in the same word. */
  attached: Words,
  /** The characters that start an option, if not just `-`. */
  signs: z.string(),
  /** Options end at the first operand. */
  leading: z.boolean(),
  /** A word holds one option, so `-lcrypto` has no `-o`. */
  single: z.boolean(),
  /** The first word holds options even without a dash. */
  bundled: z.boolean(),
  /** The option that names a module to run, with all later words as its arguments. */
  module: z.string(),
  /** Options that name the folder to work in. */
  folder: Words,
  /** The first operand is a script or a pattern, unless one of these options gives that. */
  script: Words,
});
export type Syntax = z.infer<typeof Syntax>;

/** With no effect named, a program is allowed, and may write anywhere in the sandbox. */
const Rule = z
  .strictObject({
    /** Subcommands, parted by commas. Effects concern the operands after them. */
    when: z.string().transform((text) => text.split(',').map(words)),
    /** One of these options is given. */
    with: Words,
    /** None of these options is given. */
    unless: Words,
    /** The operands, joined by spaces, match. */
    operands: Pattern,
    /** An operand may name a file that exists. */
    names_file: z.boolean(),

    ask: Kind,
    deny: Kind,
    reason: z.string(),
    /** Registries, `remote`, `operands`, `first` (operand), `copied` (host:path), or hosts. */
    hosts: Words,
    /** What it does to its operands. `nothing` also says that it writes only its `outputs`. */
    does: z.enum(['nothing', 'write', 'mkdir', 'delete', 'chmod', 'chown', 'copy', 'move', 'link']),
    /** Options that name a path to write. */
    outputs: Words,
    /** It writes in its folder, unless it is given one of its `outputs`. */
    here: z.boolean(),
    /** If an argument matches, it may also write what `does` and `outputs` do not tell. */
    opaque: Pattern,
    /** How it starts other commands. */
    runs: z.enum(['command', 'dependency', 'package', 'env', 'xargs', 'find', 'shell', 'script']),
    /** How many operands come before those that the effects concern. */
    skip: z.number(),
    prints: z.enum([
      ...['nothing', 'operands', 'input', 'lines', 'name', 'files', 'files_here'],
      ...['directory', 'root', 'dirname', 'basename', 'temporary'],
    ] as const),
    /** Commands, each with the kind of concern that it raises. */
    examples: z.record(z.string(), z.union([Kind, z.literal('allow')])),
  })
  .partial();
export type Rule = z.infer<typeof Rule>;

const Program = z.strictObject({
  programs: Words,
  ...Syntax.partial().shape,
  /** A copy in the project, such as ./gradlew, is this program too. */
  vendored: z.boolean().optional(),
  /** Options with which it sends to its hosts, and does not just fetch. */
  sends: Words.optional(),
  /** The first that matches decides. If none does, the command is unknown. */
  rules: z.array(Rule),
});
export type Program = z.infer<typeof Program>;

/** Stands in the rules for any script or dependency of the project's that has none of its own. */
export const OWN = '<own>';

let catalog: Map<string, () => Program> | undefined;

/** Parsing all documents would delay a task's first command, so each is parsed on first use. */
export function builtInPrograms(): Map<string, () => Program> {
  catalog ??= new Map(
    [files, git, network, packages, shell, system, toolchains]
      .flatMap((text) => text.split(/^---$/m))
      .flatMap((document) => {
        let program: Program | undefined;
        const load = () => {
          program ??= Program.parse(parse(document), { jitless: true });
          return program;
        };
        const [, names = ''] = /^programs:(?: >-)?([\s\S]*?)\n\S/m.exec(document) ?? [];
        return words(names).map((name) => [name, load] as const);
      }),
  );
  return catalog;
}

/** `python3.12` is `python`, and `aarch64-linux-gnu-gcc-14` is `gcc`. */
export const unversioned = (name: string) =>
  name.replace(
    /^\w+-(?:\w+-){1,2}(?:gnu\w*|musl|eabi|elf|mingw32)-|(?<=[a-z+])-?\d[\d.]{0,8}$/g,
    '',
  );

export function programNamed(name: string): Program | undefined {
  const programs = builtInPrograms();
  return (programs.get(name) ?? programs.get(unversioned(name)))?.();
}
