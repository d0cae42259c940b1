import { type Term, termOf } from './terms.ts';

const listOf = (text: string) => text.trim().split(/\s+/);

/** Words that hold a question together, and say nothing of its subject. */
export const FILLERS = new Set(
  listOf(`
    a about also am an and any are as at be been being but by can could did do does doing for from
    had has have here how i if in into is it its me my of on onto or our should so some such than
    that the their them then there these they this those to via was we were what when where whether
    which while who why will with would you your s t
  `),
);

/** A word, and how code shortens or bends it beyond what a stemmer sees. */
const SPELLINGS = `
  address,addr allocate,alloc,allocator application,app argument,arg array,arr asynchronous,async
  attribute,attr authentication,auth,authn authorization,auth,authz boolean,bool buffer,buf
  build,built calculate,calc callback,cb certificate,cert channel,chan character,char child,children
  column,col command,cmd compare,cmp,comparison compatibility,compat configuration,config,conf,cfg
  connection,conn constant,const context,ctx convert,conversion,conv copy,cp credential,cred
  database,db declaration,decl definition,define,def delete,del dependency,dep
  description,describe,desc destination,dest,dst dictionary,dict difference,diff directory,dir
  document,doc element,elem environment,env error,err evaluate,eval exception,exc execute,exec
  expression,expr extension,ext,extend filesystem,fs format,fmt function,func,fn generate,gen
  identifier,id,ident image,img implementation,impl index,idx,indices information,info
  initialize,init,initialise integer,int internationalization,i18n iterator,iter length,len
  library,lib manager,mgr matrix,matrices maximum,max memory,mem message,msg minimum,min module,mod
  multiply,mul,multiplication navigation,nav number,num object,obj operation,op option,opt
  package,pkg parameter,param password,passwd,pwd pointer,ptr position,pos previous,prev
  process,proc property,prop protocol,proto random,rand receive,recv reference,ref
  register,registration,registry regex,regexp repository,repo request,req resolve,resolution
  response,res,resp send,sent sequence,seq serialize,serialise,ser signature,sig socket,sock
  source,src specification,spec statement,stmt statistics,stats string,str
  subscribe,subscription synchronous,sync system,sys temporary,temp,tmp transaction,tx,txn
  utility,util value,val variable,var vector,vec verify,verification websocket,ws write,written
`;

/** Words that programmers use for one another. */
const SYNONYMS = `
  create,make,build,construct delete,remove,drop,erase get,fetch,retrieve find,search,lookup
  load,read save,store,persist,storage start,begin,launch stop,shutdown,terminate,close
  cancel,abort run,execute,invoke,call error,exception,failure throw,raise catch,recover,rescue
  check,validate,verify configuration,settings,options argument,parameter convert,transform,coerce
  serialize,encode,marshal,dump deserialize,decode,unmarshal,parse send,emit,dispatch,publish
  listener,subscriber,observer hook,callback plugin,extension middleware,interceptor lock,mutex
  folder,directory utility,helper print,display,show,render list,array map,dictionary
  tokenizer,lexer,scanner login,signin,authentication permission,authorization timeout,deadline
  retry,backoff merge,combine copy,clone register,add field,property,attribute ssl,tls url,uri
  task,job concurrent,parallel escape,sanitize,quote compress,gzip,deflate throttle,limit
  walk,traverse,visit choose,select,pick wait,await,sleep match,pattern cleanup,dispose,teardown
  evict,expire,purge insert,append,push split,chunk,partition compare,equal,difference sort,order
  color,colour size,length join,concatenate replace,substitute install,setup update,upgrade,refresh
  mock,stub,fake keymap,keybinding,shortcut payload,body route,endpoint cli,command wrap,decorate
`;

function relativesIn(groups: string): Map<Term, Term[]> {
  const relatives = new Map<Term, Term[]>();
  for (const group of listOf(groups)) {
    const terms = group.split(',').map(termOf);
    for (const term of terms) relatives.set(term, [...(relatives.get(term) ?? []), ...terms]);
  }
  return relatives;
}

const spellings = relativesIn(SPELLINGS);
const synonyms = relativesIn(SYNONYMS);

/** The stemmer keeps a deed apart from its doer: "parsing" from "parser", "logs" from "logger". */
function kinOf(word: string): string[] {
  const deed = /^(.{3,})[eo]rs?$/.exec(word)?.[1];
  if (deed) return [`${deed}ing`];
  const root = word.replace(/(?:ing|ed|es|e|s|ion)$/, '');
  return root.length < 3 ? [] : [`${root}er`, `${root}or`, `${root}${root.at(-1)}er`];
}

/** A term that can stand for a word, and how well it does, up to 1. */
export interface Form {
  term: Term;
  fit: number;
}

const FIT = { spelling: 1, kin: 0.6, synonym: 0.3 };

export function formsOf(words: readonly string[]): Form[] {
  const terms = words.map(termOf);
  const at = (fit: number) => (term: Term) => [term, fit] as const;
  // Of two fits for one term, the later and better stays.
  const fits = new Map([
    ...terms.flatMap((term) => synonyms.get(term) ?? []).map(at(FIT.synonym)),
    ...words.flatMap(kinOf).map(termOf).map(at(FIT.kin)),
    ...terms.flatMap((term) => spellings.get(term) ?? [term]).map(at(FIT.spelling)),
  ]);
  return [...fits].map(([term, fit]) => ({ term, fit }));
}
