// The phrases by which a constraint or a decision is known, in English and in Chinese.

import { alternatives } from '../../protocol/patterns.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(alternatives(patterns), 'i');

/** Where an order can begin. */
const CLAUSE =
  /(?:^\W{0,3}|[,;:(] ?|\b(?:and|but|also|please|pls|just|so|you|we|should|shall|must|will) )/;
const order = ({ source }: RegExp) => new RegExp(`${CLAUSE.source}(?:${source})\\b`);

/** It is said to outlast its task. */
export const LASTING = anyOf(
  order(/(?:always|never)(?! mind| \w+ing\b)|remember(?! (?:when|how|what))|no more|no longer/),
  /\b(?:from (?:now|here) on|going forward|henceforth|in (?:the )?future|at all times|keep in mind)\b/,
  /\b(?:under no circumstances|whatever you do|no matter what|for the (?:rest|remainder) of|(?:every|each) time you|whenever you|unless i|until i)\b/,
  /\b(?:in|for|throughout|during) (?:this|the whole|the entire|our) (?:session|conversation|chat|project|repo|repository|codebase)\b/,
  /\b(?:for|in|to) (?:all|every|any) (?:future|later|following)\b|\b(?:must|should|is|are) (?:always|never) be\b/,
  /\b(?:constraints?|rules?|conventions?|polic(?:y|ies)|guidelines?|important)\b(?:[^.:]{0,40}:|\W*$)/,
  /\b(?:don't|do not) ever\b|\b(?:standing|house|ground|hard|our) (?:rule|constraint|instruction|convention|policy)/,
  /(?:^|[，,；请你们])以[后後]|今[后後]|[从從][现現]在[起开開]|接下来都|始终|永远|一律|[记記][住得]|切记|禁止|严禁|(?:规则|约定|约束)[:：]/,
);

/** It may be meant for its own task alone. */
export const PASSING = anyOf(
  order(
    /(?:don'?t|do not)(?! (?:think|know|see|understand|have|get|care|worry))|not \w+|try not|avoid/,
  ),
  order(
    /(?:stop|quit) \w+ing|keep(?!-| going)|stick (?:to|with)|stay|hands off|use(?!-)|prefer|favou?r/,
  ),
  order(
    /make sure|ensure|follow|treat|limit|assume|preserve|be \w+|(?:ask|check with|tell) me (?:before|first)/,
  ),
  order(
    /(?:answer|reply|respond|write \w+(?: \w+)?) in|leave \S+(?: \S+){0,4} (?:alone|as|untouched)/,
  ),
  /(?:^|: |\bso )no (?!idea|problem|wait|luck|i\b|it\b|that\b|this\b)(?!.*\b(?:is|are|was|were|appears?|shows?|found)\b)\S/,
  /^(?:only \w|requirements:|nothing .{1,40} (?:may|can|should)\b|(?:all|every|each|any|new) .{1,60} (?:needs?|requires?|gets?|go(?:es)?)\b)/,
  /\b(?:must(?! have been)|mustn't|(?:should|shall)(?! (?:have been|i|we)\b)|may (?:not|only|never)|(?:ha(?:s|ve)|needs?) to (?:be|stay|remain|work|support|run))\b/,
  /\b(?:can(?:'t|not) (?:grow|exceed|go (?:over|above)|depend)|(?:is|are) (?:always|never)|without (?:chang|touch|break|add|us|modify)\w*)\b/,
  /\b(?:off[- ]limits|not allowed|forbidden|banned|frozen|instead of|rather than|everywhere|(?:every|any)thing you)\b/,
  /\b(?:i(?: prefer| don't want| do not want|(?:'d| would) (?:rather|prefer))|we(?:'re| are) (?:using|on)|we (?:only|target|support|decided|agreed)|let's (?:use|go with|keep|stick|call))\b/,
  /\b(?:you (?:can|may) (?:now|use|touch|edit|change)|switch (?:to|from)|(?:forget|ignore|scrap) (?:about|what|the|that|my))\b/,
  /不要(?!紧)|不[许許得准]|不能[改动删]|[请請]勿|(?<![特分区类级识个错])[别別](?![的人名])|必[须須]|一定要|[务務]必|只[能用]|保持|[统統]一|改用|[尽盡]量|避免|要兼容|都[要用]/,
);

/** One that asks for something to be done so is no question. */
export const QUESTION = /^(?!(?:can|could|would|will) you\b).*[?？]\W{0,3}$/is;

/** It says nothing without the sentence before it. */
export const POINTS_BACK = /\b(?:it|them|that|those|there)\W*$/i;

/** Agents are told to say so if a message has a constraint, however that is worded. */
export const NOTED = /^\W{0,3}Noted\W{0,2}[:：]/m;

/** In an agent's reply. */
export const DECISION = anyOf(
  /\b(?:i|we)(?: have|'ve)? (?:chose|chosen|decided|assumed|opted|went with|picked|settled on)\b|^decision:/,
  /我(?:选择|决定|假设|采用)/,
);

/** They say how something is meant, and not what it is about. */
export const CUE_WORDS = `
  a an the please always never not don t dont do no avoid stop you we i us let s can may must should
  use using again any more anymore longer ok okay 不 要 别 再 请 用 以 后 今 始 终 禁 止 可 了 的
`;

export const FORBIDS = /\b(?:never|not|no|avoid|stop)\b|n't\b/i;

/** They stand for "always". */
export const FROM_NOW_ON = /\b(?:from (?:now|here) on|going forward|now)\b/g;

/** "Use spaces instead of tabs" replaces "use tabs". */
export const REPLACEMENT = /^\W*(?:\w+,? )?use \S+,? (?:instead of|rather than|not) (\S+)$/;

/** What follows is a note for the whole project. */
export const REMEMBER =
  /^(?:(?:please,? )?remember(?::| for (?:this|the) (?:project|repo\w*)(?:[:,]| that))|请?记住[:：])\s*/i;
