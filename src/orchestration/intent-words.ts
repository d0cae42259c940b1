// The phrases by which intent.ts tells what a goal asks for, in lower-case English and in Chinese.

import { alternatives } from '../protocol/patterns.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(alternatives(patterns));

export const COURTESY =
  /^(?:(?:please|pls|hi|hey|ok|okay|so|now|also|then|and|just|kindly|briefly|quickly|carefully|maybe|if (?:so|not|needed|possible)|(?:can|could|would|will) you|i(?: want| need| would like|'d like) you to|help me|let's|go ahead and|try to)\b[\s,]*|请问?|麻烦你?|你?能不能|你?能否|你能|你?可以|帮我|帮忙|给我|简单|简要){1,6}/;

/** Between clauses. */
export const JOINT =
  /[,:&+(，：、—]| - |\b(?:and|then|but|or|so|before|after|while)\b|并且?|然后|顺便|同时|再/;

export const DEBUG =
  /^(?:debug|diagnose|investigate)(?![\w:/.-])(?! (?:log|mode|output|flag|build|toolbar|info|message|print|statement|page|view))|^(?:调试|诊断|排查|调查)/;

export const QUESTION = anyOf(
  /^(?:what|why|how|where|when|which|who|whose)(?:'s| (?:is|are|was|were|do|does|did|has|have|can|would|will|should|many|much)(?:n't)?)\b/,
  /^(?:what|why|how|where|when|which|who|whose|is|are|was|were|does|did|has|do (?:we|i|you|the|these|any|all))\b.*\?$/,
  /^(?:为什么|为啥|什么|怎么|怎样|如何|哪|是否|有没有)/,
  /(?:是什么|什么意思|[做干]什么的?|什么区别|什么作用|在哪[里儿]?|有哪些|是(?:怎么|如何|怎样).{1,20}的)[呢。]*$/,
  /(?:哪|什么|多少|如何|怎么|怎样).{0,40}[？?]$/,
);

export const EXPLAIN = anyOf(
  /^(?:explain|describe)(?: to me)? (?:how|why|what|where|when|which|the|this|these|that|my|our|\S+[/.]\w)/,
  /^explain(?: \S+)?$|^(?:tell me|show me (?:how|where|what|which)|walk me through|understand)\b/,
  /^find (?:out )?(?:where|which|all (?:the )?(?:uses|usages|callers|references))\b/,
  /^(?:解释|讲解|讲讲|讲一下|介绍|说明一下|告诉我)/,
);

export const SUMMARY = anyOf(
  /^(?:summari[sz]e|sum up|tl;?dr)(?![\w:(])/,
  /^give (?:me )?an? (?:\w+ )?(?:summary|overview|rundown|tour)\b/,
  /^(?:总结|概括|概述|归纳)/,
);

export const REVIEW = anyOf(
  /^(?:(?:code[ -])?review|critique|audit|look over)(?:[.!?]?$| (?:the|this|these|my|our|what|it|pr|pull request|commit|branch|staged|uncommitted|for|\S+[/.]\w*)(?!\w))/,
  /^(?:do|give me) a (?:\w+ )?review\b/,
  /^(?:审查|评审|审阅|审核|代码审查|review ?一下)/,
);

/** Sentences that only say how to answer. */
export const ASIDE =
  /^(?:thanks|thank you|be (?:brief|concise|thorough)|keep it (?:short|brief)|focus on|look for|pay attention to|谢谢|重点)(?![^,，]*(?:[,，]| and |\wing\b))/;

export const HANDS_OFF =
  /(?:do not|don't|without) (?:chang|edit|modify|touch|fix)\w*(?: (?:anything|any \w+|it|the code|code|files))?(?=[.!,;]|$)|(?:不要|不用|别)(?:修改|改动|改)(?:任何)?(?:代码|文件)?(?=[。！，]|$)/g;

/** A wish in the form of a question. */
export const PROPOSAL = anyOf(
  /^(?:why not|why (?:don't|can't) (?:we|you)|how about|what about|what if|(?:can|could|should|shall) we)\b/,
  /^(?:is it (?:possible|ok)|is there (?:a|any) (?:way|chance)|are you able|do you mind)\b/,
  /\b(?:i|we) (?:want|need|expect|would like) (?!to (?:know|understand))|\b(?:it|that|this) (?:should|must|needs)\b/,
  /^(?:为什么不|为啥不|是否可以|是否能)/,
);

/** Words that are to be written down are a change. */
export const INTO_A_FILE =
  /\b(?:in|into|to|as) (?:(?:the|a|an|its|our|new|code) )*(?:readme|docs?|documentation|docstrings?|changelog|comments?|guide|manual|tutorial|help|file|\S+\.(?:md|rst|txt))\b|写[入到进]|保存/;

/** Wherever it stands. */
export const REPAIR =
  /\b(?:fix|repair|correct|resolve|address|solve) (?:it|them|any\w*|all|what\w*|those|everything)\b(?![^.?!]*\?)|\bfixing\b|修复|修一下|修好|修掉|改一下|改掉|改成|改为|改好|加上|删掉/;

export const WORK = anyOf(
  /^(?:fix|add|remove|delete|drop|update|upgrade|bump|change|make|create|write|rewrite|implement|refactor|restructure|reorgani[sz]e|rename|move|replace|convert|migrate|port|switch|split|merge|extract|introduce|build|apply|patch|repair|correct|resolve|address|solve|handle|support|improve|optimi[sz]e|simplify|clean|tidy|document|edit|modify|adjust|use|set|enable|disable|ensure|commit|revert|run|save|put|translate|generate|install|format|deprecate|expose|wire|redesign|rework|overhaul|get rid)(?![\w:(])/,
  /^(?:把|将|修|改|加|添加|增加|新增|删|移除|实现|重构|重写|重命名|迁移|更新|升级|优化|替换|创建|编写|写|补|支持|拆分|解决|处理|(?:在|对)?(?:整个|所有|全))/,
);

/** How a clause begins that asks for no work. */
const NO_ORDER =
  /(?:what|why|how|where|when|which|who|whether|is|are|was|were|does|did|has|in|on|of|for|with|from|at|by|not|the|its|their|my|our|any|all|especially|list|suggest|report|flag|point out|focus\w*|look\w* for)\b/;

/** A verb that is not listed, known by the object after it. */
export const ANY_ORDER = new RegExp(
  `^(?!${NO_ORDER.source})[a-z-]+ (?:the|it|them|an?|any\\w*|all|its|this|that|these|those|up|out|what\\w*|every\\w*|accordingly|as needed)\\b`,
);

/** One more thing to look at. */
export const TOPIC = anyOf(
  new RegExp(`^${NO_ORDER.source}`),
  /^(?:bugs|security|performance|correctness|readability|style(?! \w)|naming|tests|docs|risks|edge cases|error handling)\b/,
  /^(?:\S+[/.]\w|[.!?。！？]*$|看看|指出|列出|给出|重点)/,
);

export const SWEEPING = anyOf(
  /\b(?:across|throughout|everywhere in) (?:the|our|this) (?:whole |entire )?(?:code ?base|repo\w*|monorepo|project|app\w*)\b/,
  /\b(?:across|in) (?:all|every) (?:the |our )?(?:modules?|packages?|services?)\b|\b(?:whole|entire) (?:code ?base|repo\w*|project|app\w*)\b/,
  /^(?:migrate|port) (?:(?:the|our|this|all)(?: \S+){0,2} (?:code ?base|repo\w*|project|app\w*|modules?|packages?|services?|\w+end|api|server|layer|suite|tests|components) )?(?:from \S+(?: \S+)? )?to \S/,
  /^(?:refactor|restructure|reorgani[sz]e|rewrite|redesign|overhaul|split) (?:the|our|this|all)(?: (?!in |of |from )\S+){0,3} (?:code ?base|modules?|packages?|layer|subsystem|architecture)\b(?!')/,
  /整个(?:项目|代码库|仓库)|全项目|所有模块|^(?:重构|重写|拆分).{0,20}(?:模块|架构)(?![的中里])|从.{1,30}迁移到/,
);

/** However many files these touch, they need no plan. */
export const SMALL = /\b(?:typos?|spelling|white ?space|copyright)\b|错别字|拼写/;

/** Its lists are steps to a fault, and its files those of a trace. */
export const BUG_REPORT = /\breproduc|\b(?:expected|actual) (?:behaviou?r|result|output)|复现|重现/;
