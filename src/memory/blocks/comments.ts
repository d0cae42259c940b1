import { clip } from '../../protocol/text.ts';

const MARKS = /^(?:\/\/[/!]?|\/\*[*!]?|\*(?!\/)|#+[':]?|--+\|?|;+|%+|<!--|[rRuU]?(?:"""|'''))+ ?/;
const END_MARK = /\*\/|"""|'''|-->/;
const DIRECTIVE =
  /^(?:[!@\\[]|-\*-|:\w+:|<reference|go:|\+build|(?:eslint|prettier|biome|istanbul|pylint|ruff|flake8|mypy|rubocop|shellcheck|noqa|jshint|clang-format|frozen_string_literal|vim|(?:en)?coding[:=]|typed?:))/;
const LICENCE =
  /copyright|\(c\) |©|\bspdx-|\blicen[cs]ed\b|@license|\blicen[cs]e (?:file|at|version)|(?:mit|apache|bsd|public) licen[cs]e|all rights reserved|permission is hereby|redistribution and use|版权|许可证/i;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|etc|vs))[.!?](?= |$)|[。！？]/;
const MAX_SUMMARY = 160;
const MAX_DOC_LINES = 40;

/** The first sentence of a comment, a docstring or some prose. */
export function firstSentence(lines: readonly string[]): string {
  let paragraph = '';
  for (const line of lines.slice(0, MAX_DOC_LINES)) {
    const words = wordsOf(line);
    if (/[\p{L}\p{N}]/u.test(words) && !DIRECTIVE.test(words)) {
      // Chinese and Japanese lines are joined without a space.
      paragraph += paragraph && !/[\u3000-\u9fff\uff00-\uffef]$/.test(paragraph) ? ' ' : '';
      paragraph += words;
    } else if (paragraph) break;
    if (
      paragraph.length > MAX_SUMMARY ||
      /^\s*\*?\s*@(?:param|return|example|deprecated|throws|see)/.test(line)
    )
      break;
  }
  // A bare word, such as `ignore`, is meant for a tool.
  if (/^[a-z]+$/.test(paragraph)) return '';
  const end = SENTENCE_END.exec(paragraph);
  return clip(end ? paragraph.slice(0, end.index + 1) : paragraph, MAX_SUMMARY);
}

function wordsOf(line: string): string {
  const [inside = ''] = line.trim().slice(0, 400).replace(MARKS, '').split(END_MARK);
  return inside
    .replace(/^\s*[@\\](?:brief|file(?:overview)?|desc(?:ription)?|summary)\b:?/i, '')
    .replace(/\{@\w+ ([^{}]*)\}|<\w+ (?:cref|name|langword)="([^"]*)" ?\/>/g, '$1$2')
    .replace(/\[([^[\]]*)\]\((?:[^()]|\(\))*\)/g, '$1')
    .replace(/<\/?(?:summary|remarks|para|p|b|i|em|c|code|inheritdoc ?\/)>/g, '')
    .trim();
}

/**
 * Where the comment that documents line `head` begins, not above `floor`. A block in the doc style may stand
 * one blank line away. `mark` matches a line comment.
 */
export function commentAbove(
  lines: readonly string[],
  head: number,
  floor: number,
  mark: RegExp,
): number {
  const apart = lines[head - 1]?.trim() === '';
  let first = apart ? head - 1 : head;
  while (first > floor) {
    const line = lines[first - 1] ?? '';
    if (line.trimEnd().endsWith('*/') && !mark.test(line)) {
      let opening = first - 1;
      while (opening > floor && !lines[opening]?.includes('/*')) opening--;
      if (!(apart ? /^\s*\/\*[*!]/ : /^\s*\/\*/).test(lines[opening] ?? '')) break;
      return isLicence(lines.slice(opening, first), opening) ? (apart ? head : first) : opening;
    }
    if (apart || !mark.test(line) || /^(?:#!|\s*\/\/!)/.test(line)) break;
    first--;
  }
  return apart || isLicence(lines.slice(first, head), first) ? head : first;
}

/** Further down, a comment may well be about licences. */
function isLicence(comment: readonly string[], first: number): boolean {
  return first < 10 && comment.some((line) => LICENCE.test(line));
}

/** The lines of the docstring that opens at or soon after line `from`, if there is one. */
export function docstringAt(lines: readonly string[], from: number): string[] {
  const near = lines.slice(from, from + MAX_DOC_LINES);
  const first = near.findIndex((line) => !/^\s*(?:#|$)/.test(line));
  const quotes = /^\s*[rRuU]?("""|''')/.exec(near[first] ?? '')?.[1];
  if (!quotes) return [];
  const last = near.findIndex(
    (line, index) => index >= first && line.split(quotes).length > (index === first ? 2 : 1),
  );
  return near.slice(first, last < 0 ? undefined : last + 1);
}

/** The first sentence of what a file says of itself in `top`, the lines above its first block. */
export function fileComment(top: readonly string[], mark: RegExp): string {
  const comments: string[][] = [];
  let comment: string[] = [];
  let inBlock = false;
  for (const line of top) {
    const opens = /^\s*\/\*/.test(line);
    const commented = inBlock || opens || mark.test(line);
    if (!commented || opens) comment = [];
    if (commented && comment.push(line) === 1) comments.push(comment);
    inBlock = (inBlock || opens) && !line.includes('*/');
    if (!commented && !/^\s*(?:$|<\?php|['"]use |#!?\[|#pragma|#ifndef|#define)/.test(line)) break;
  }
  const own = [docstringAt(top, 0), ...comments].filter((lines) => !isLicence(lines, 0));
  return own.map(firstSentence).find((sentence) => !NOT_ABOUT_THE_FILE.test(sentence)) ?? '';
}

/** Nothing, one word, a label on the imports, or more of a licence. */
const NOT_ABOUT_THE_FILE =
  /^[!-~]*$|^(?:module )?(?:dependencies|imports)\b|warrant|licen[cs]e|^unless required/i;
