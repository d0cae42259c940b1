import { groupBy } from '../../protocol/groups.ts';
import { clip, grouped } from '../../protocol/text.ts';
import type { Finding } from './format.ts';
import { gistOf } from './gist.ts';
import { shapeOf } from './signs.ts';
import { tokensInAll } from './tokens.ts';

/** How much is told of each group: lines of its message, their width, and names of its cases. */
const LEVELS = [
  { lines: 40, width: 400, names: 30 },
  { lines: 15, width: 300, names: 20 },
  { lines: 6, width: 200, names: 10 },
  { lines: 2, width: 160, names: 3 },
] as const;
type Level = (typeof LEVELS)[number];
type Group = [Finding, ...Finding[]];
type NumberOf = (index: number) => number;

/** Tells of all findings, in as much detail as the budget allows. Those alike are told together. */
export function failureList(findings: Finding[], budget: number, numberOf: NumberOf): string[] {
  const same = groupsOf(findings, ({ message, places, severity }) => [
    ...message,
    severity ?? places[0],
  ]);
  const alike = groupsOf(findings, ({ message, severity }) => [
    likeness(message[0] ?? ''),
    severity,
  ]);
  // Even a short entry costs this much, so there is no need to try what cannot fit.
  const mayFit = (groups: Group[]) => groups.length * 8 <= budget;
  for (const level of LEVELS) {
    for (const groups of (level.lines > 6 ? [same] : [same, alike]).filter(mayFit)) {
      const list = groups.flatMap((group) => entryOf(group, level, numberOf));
      if (tokensInAll(list) <= budget) return list;
    }
  }

  const list: string[] = [];
  for (const [told, group] of alike.entries()) {
    const entry = entryOf(group, LEVELS[3], numberOf);
    if (told > 0 && tokensInAll([...list, ...entry]) > budget - 25) {
      return [...list, `… and ${more(alike.slice(told).flat(), numberOf)}`];
    }
    list.push(...entry);
  }
  return list;
}

function groupsOf(findings: Finding[], keyOf: (finding: Finding) => unknown[]): Group[] {
  return [...groupBy(findings, (finding) => keyOf(finding).join('\n')).values()];
}

/** A message without its particulars. */
function likeness(message: string): string {
  return (
    shapeOf(message.replace(/(?<!\w)(['"`‘])[^'"`’]*['"`’]/g, '…')) +
    (/\b[A-Z]+\d{3,}\b/.exec(message) ?? '')
  );
}

function entryOf([first, ...others]: Group, level: Level, numberOf: NumberOf): string[] {
  const { name, places, source, severity, at } = first;
  const message = gistOf(first.message, level.lines).map((line) => clip(line, level.width));
  if (first.message.length > level.lines)
    message.push(`[cut; all of it follows line ${numberOf(at)}]`);

  const labels = others
    .slice(0, level.names)
    .map((other) => (severity ? other.places[0] : other.name) ?? '');
  const unnamed = others.slice(level.names);
  const also = [
    ...labels.map((label) => clip(label, level.width)),
    ...(unnamed.length > 0 ? [`and ${more(unnamed, numberOf)}`] : []),
  ];
  const alike = also.length > 0 ? [`  Likewise: ${also.join('; ')}`] : [];
  if (severity) return [`${places[0]}: ${severity}: ${message[0]}`, ...message.slice(1), ...alike];

  // The innermost place is where it broke, and the next in another file is often the test itself.
  const [inner] = places;
  const outer = places.find((place) => fileOf(place) !== fileOf(inner ?? ''));
  const where = [
    inner ? `at ${inner}` : `see line ${numberOf(at)}`,
    source && `: ${clip(source, level.width)}`,
    outer && ` (from ${outer})`,
  ].join('');
  const details = [...message, where].filter(Boolean).map((line) => `  ${line}`);
  return [`✗ ${clip(name, level.width)}`, ...details, ...alike];
}

function fileOf(place: string): string {
  return place.replace(/:\d+$/, '');
}

function more(findings: Finding[], numberOf: NumberOf): string {
  const starts = findings.map(({ at }) => at).sort((a, b) => a - b);
  const [first, last] = [numberOf(starts[0] ?? 0), numberOf(starts.at(-1) ?? 0)];
  return `${grouped(findings.length)} more, at ${first === last ? `line ${first}` : `lines ${first}-${last}`}`;
}
