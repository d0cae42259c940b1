// The phrases by which a constraint or a decision is known, in English and in Chinese.

import { alternatives } from '../../protocol/patterns.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(alternatives(patterns), 'i');

/** Where an order can begin. */
const CLAUSE =
  /(?:^\W{0,3}|[,;:(] ?|\b(?:and|but|also|please|pls|just|so|you|we|should|shall|must|will) )/;
const order = ({ source }: RegExp) => new RegExp(`${CLAUSE.source}(?:${source})\\b`);

/** It is said to outlast its task. */
export const LASTING = anyOf(
  order(/always|never|remember(?! (?:when|how|what))|no more|no longer/),
  /\b(?:from (?:now|here) on|going forward|henceforth|in (?:the )?future|at all times|keep in mind)\b/,
  /\b(?:under no circumstances|whatever you do|no matter what|for the (?:rest|remainder) of|(?:every|each) time you|whenever you)\b/,
  /\b(?:in|for|throughout|during) (?:this|the whole|the entire|our) (?:session|conversation|chat|project|repo|repository|codebase)\b/,
  /\b(?:for|in|to) (?:all|every|any) (?:future|later|following)\b|\b(?:must|should|is|are) (?:always|never) be\b/,
  /\b(?:constraints?|rules?|conventions?|requirements?|polic(?:y|ies)|guidelines?|important)\b[^.:]{0,40}:/,
  /\b(?:don't|do not) ever\b|\b(?:standing|house|ground|hard) (?:rule|constraint|instruction)/,
  /以后|今后|从现在[起开]|始终|永远|一律|记住|切记|禁止|严禁|(?:规则|约定|约束)[:：]/,
);

/** It may be meant for its own task alone. */
export const PASSING = anyOf(
  order(/don'?t(?! (?:think|know|see|understand|have|get|care|worry))|do not|avoid|stop \w+ing/),
  order(
    /keep|stick (?:to|with)|use|prefer|make sure|ensure|leave \S+(?: \S+){0,4} (?:alone|as|untouched)/,
  ),
  /^(?:no (?!idea|problem|wait|luck|i\b|it\b|that\b|this\b)\w|only \w|(?:all|every|each) .{1,60} (?:should|needs?|ha(?:s|ve) to|gets?|go(?:es)?)\b)/,
  /\b(?:must(?! have been)|mustn't|(?:should|shall|may)(?:n't| not| only| never)|ha(?:s|ve) to (?:stay|remain|work))\b/,
  /\b(?:off[- ]limits|not allowed|forbidden|frozen|read-only for|instead of|rather than)\b/,
  /\b(?:i (?:prefer|don't want|do not want)|we(?:'re| are) (?:using|on)|we (?:only|target|support|decided|agreed)|let's (?:use|go with|keep|stick|call))\b/,
  /\b(?:you (?:can|may) (?:now|use|touch|edit|change)|switch (?:to|from)|(?:forget|ignore|scrap) (?:about|what|the|that|my))\b/,
  /不要|不许|不得|不准|不能|别再?[改动用删]|必须|务必|只能|只用|保持|统一用|改用/,
);

export const QUESTION = /[?？]\W{0,3}$/;

/** In an agent's reply. */
export const DECISION = anyOf(
  /\b(?:i|we)(?: have|'ve)? (?:chose|chosen|decided|assumed|opted|went with|picked|settled on)\b|^decision:/,
  /我(?:选择|决定|假设|采用)/,
);

export const FORBIDS = /\b(?:never|not|don'?t|no|avoid|stop)\b|n't\b|不|别|禁/i;
export const REPLACES = /\b(?:instead|rather than|switch|actually|after all)\b|改用|改为|改成/i;

/** They say how something is meant, and not what it is about. */
export const CUE_WORDS = `
  a an the to of please always never not don t dont do no avoid stop from now on here going forward
  you we i us let s can may must should is are it that this use using again any more anymore longer
  instead rather than switch actually after all ok okay fine allowed remember forget ignore rule
  about what said earlier my 不 要 别 再 请 用 改 以 后 今 始 终 禁 止 可 了 的
`;

/** Its rest is a note for the whole project. */
export const REMEMBER =
  /^(?:please,? )?remember(?: for (?:this|the) (?:project|repo\w*))?(?::|,| that) (.{4,})|^请?记住[:：，,](.{2,})/i;
