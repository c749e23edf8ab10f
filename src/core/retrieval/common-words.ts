// A store shows which words are rare among its lessons, but not which are common in what people say to an agent.
// These are stems, in three grades. A word's grade follows the share of real prompts that hold it, where that is known.
import { EVERYDAY_STEMS } from "./stop-words.ts";

/** The talk around any task, and the steps of handing it in. */
const CONSTANT = `
  0 1 2 3 4 5 actual agent alreadi anoth anyth base better branch case claud cli com comment current differ doc done e
  els even exist g git github good got http implement instead know last like main mayb md mean merg messag might next
  on open path plan pr prompt push realli repo repositori review right sai seem session sinc someth sure think two wai
  well without yeah`;

const COMMON = `
  6 7 8 9 abl action activ addit address agre allow alwai answer appli approach argument around ask assert auto avail
  avoid back bad basic behavior behaviour best bit block break bring broken cannot caus ci clean cleanup clear close
  codebas come command compar complet confirm conflict consid consist contain content context correct cover coverag
  decid defin delet describ descript design detail diff directli directori disabl discuss displai document draft edit
  either empti enabl end enough ensur entir entri everyth exact exactli exampl execut expect explain explicitli fals
  featur feedback fetch field figur final fine finish flag flow folder follow forc format found full futur gener give
  given guess handl happen hard hmm hook id idea ignor import improv includ info inform initi input insid instal
  instruct integr intern investig job json kei later latest leav left level link lint log logic longer lot manual mark
  match mention method miss mode model modifi move much multipl must non normal note noth number oh option order
  origin output packag parent part pass pattern per pick place point possibl prefer prepar present previou probabl
  problem process properli propos provid pull put question rather re readi readm real reason rebas recent refactor
  refer relat releas relev remot renam replac repli report request requir resolv respons rest result revert root save
  scenario scope script search second section sens separ setup similar simpl simplifi singl skill skip someon sorri
  sound sourc specif src stale state statu step stop store string structur suggest summari support switch system
  target task tell text thought todai tool top track true understand unit usag valid verifi version via wait warn
  whether whole within workflow worktre worth wrong yep yet`;

/** What any program has, whatever it is for. */
const FAMILIAR = `
  10 100 11 12 15 20 30 abil accept access accid achiev across adopt ago ai alia align almost along alongsid altern
  amend analysi anymor anywai api appear append appropri architectur arrai assist assum attempt attribut auth author
  automat b background backward bash becom begin behind believ big binari bodi boolean bottom boundari browser bump
  button c cach calcul caller cancel captur card center changelog chat checkout choos class click client clone cmd
  codex collaps collect color column combin compat complex complic compon concept concern concurr condit confid
  configur confus constant construct consum control convent convers copi copilot core correctli count creation critic
  cursor custom cut d date debug decis dedic defer definit depend deprec deriv detect dev develop dialog dir direct
  discard distinguish doubl drop duplic e2 earli easier easili edg editor effect element emit endpoint env environ
  equal err especi etc event eventu ever everi except exit expand experi extens extra extract f face failur fall
  fallback far feel filter fire focu footer form forward framework fresh front fulli gap gemini gitignor global goal
  goe great group guarante handler hash head header helper hidden hide high hint histori hit hover howev human icon
  ideal identifi immedi incorrect index indic individu infer init inspect int interact interfac introduc invalid invok
  involv item itself js label lack larg layout learn least legaci length less librari limit live llm load localhost
  locat lock long lookup loop lost low machin made mai manag mani map markdown marker max mcp meant medium menu mess
  metadata migrat min minor mislead mock modal n navig nest newer nil nit none notic npm null o object observ occur
  older opt org otherwis outsid overrid overview overwrit page panel parallel paramet pars patch peopl perform perhap
  permiss persist phase platform plugin post potenti practic prefix preserv press prevent preview primari print prior
  privat produc product progress proper properti public publish purpos qualiti queri quit rais random raw recommend
  redund refresh regard regress reject remain rememb render repeat repres rerun research reset resourc respect respond
  restor resum retri reus rewrit rid risk robust role rout row runner safe schema screen screenshot secur select
  semant send sever sh shape share shell short shown side sidebar signal silent simpli size small solut solv somehow
  somewher soon sort spawn spec split squash stage stai standard stash stderr storag strategi strict struct stuff
  style sub subag subcommand submit subsequ success suffix summar suppos surfac swap sync tab tabl tag templat
  temporari term termin theori third though timeout timestamp titl tmp togeth toggl token toml took total touch trace
  tree trigger trust ts turn txt ui unabl uncommit unknown unless untrack upgrad upstream url ux v v1 var variabl view
  visibl watch whatev window wire wonder word workaround worker workspac wouldnt wrap wrapper written wrote x yaml yml`;

const stemsIn = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

let grades: [stems: ReadonlySet<string>, weight: number][] | undefined;

/** How much a word says of a text's subject, from 0 to 1. */
export function specificity(stem: string): number {
  grades ??= [
    [EVERYDAY_STEMS, 0.1],
    [stemsIn(CONSTANT), 0.1],
    [stemsIn(COMMON), 0.25],
    [stemsIn(FAMILIAR), 0.45],
  ];
  for (const [stems, weight] of grades) if (stems.has(stem)) return weight;
  return 1;
}
