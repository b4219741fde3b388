// The parts of the server's replies that the page reads. kolisten/web/replies.py defines them.

export interface Wording {
  ko: string;
  en: string;
}

export interface ScaleAsked {
  name: string;
  low: number;
  high: number;
  question: Wording;
  labels: Wording[];
}

export interface Question {
  id: string;
  text: Wording;
  choices: Wording[];
}

export interface Study {
  id: string;
  title: string;
  length: number;
  minutes: number;
  answer_limit: number;
  paid: boolean;
  invited: boolean;
  max_plays: number | null;
  consent: Wording | null;
  consent_version: string;
  questions: Question[];
  sound_check: boolean;
  trial: "rating" | "comparison" | "mushra" | "proofreading";
  practice: number;
  comments: boolean;
  comment_limit: number;
  leaderboard: boolean;
  dictates: boolean;
  is_choice: boolean;
  has_reference: boolean;
  scales_asked: ScaleAsked[];
  form_version: string;
  language: string;
}

export interface Trial {
  token: string;
  practice: boolean;
  clips: string[];
  reference: string | null;
  plays: number[];
  words: string[] | null;
  text: string;
  instruction: Wording | null;
}

export type Marks = [text: string, differs: boolean][];

export interface Feedback {
  reference: Marks;
  variant: Marks | null;
  heard: Marks;
  cer: number;
  cer_raw: number;
  system: string | null;
}

export interface Summary {
  complete: boolean;
  shortfall: "" | "stopped" | "skipped" | "checks";
  safe: boolean;
  systems: { name: string; votes: number; score: number | null; cer: number | null }[];
  can_go_on: boolean;
  proof: string;
  code: string;
  url: string;
}

export interface State {
  stage: "enrol" | "trial" | "break" | "finished" | "exhausted" | "closed";
  part: number;
  begun: boolean;
  can_go_on: boolean;
  trials: Trial[];
  position: number;
  votes: number;
  storage: { cause: string };
  summary?: Summary;
}

export interface Greeting {
  programme: { id: string; minutes: number };
  parts: Study[];
  part: number;
  study: Study;
  listener: string;
  known: boolean;
  enrolled: boolean;
  closed: boolean;
}

export interface Replies {
  hello: Greeting;
  enrol: State;
  deal: State;
  play: { plays: number };
  judge: State & { feedback: Feedback | null };
  skip: State;
  finish: State;
}
