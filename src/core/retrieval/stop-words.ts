/** English function words and pleasantries, without apostrophes. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about above after again all also am an and any are as at be because been before being below between both but by
   can cant could did didnt do does doesnt doing dont down during each few for from further had has have having he her
   here him his how i if im in into is isnt it its ive just lets me more most my no nor not now of off ok okay on once
   only or other our out over own please pls s same she should so some such t than thanks that thats the their them
   then there theres these they this those through to too under until up us very was we were what whats when where
   which while who why will with wont would yes you your`.split(/\s+/),
);

/** Stems that nearly every software project uses all the time, which a small store has not yet had the chance to show. */
export const EVERYDAY_STEMS: ReadonlySet<string> = new Set(
  `add ahead app bug build call chang check code commit config continu creat data default error fail file find first fix function get go hand help issu
   keep let line list local look make name need never new old project read remov return run see servic set show
   start still take test thing time tri try type updat us user valu want work write`.split(/\s+/),
);
