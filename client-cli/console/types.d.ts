// The API's messages as the page gets them, in protobuf JSON. Only the fields that it uses are here.

interface Failure {
  reason: string;
  message: string;
  hint: string;
}

interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface AgentName {
  agent: string;
  token: string;
}

interface Approval extends AgentName {
  id: string;
  kind: string;
  note: string;
  text: string;
  facts: string[];
  rules: string[];
  target?: Rect;
  secondsLeft?: number;
  answers: string[];
  background: boolean;
}

interface Driver extends AgentName {
  note: string;
  seconds: number;
  awaitsAnswer: boolean;
}

interface Sharing {
  holder?: Driver;
  queue: Driver[];
  backgroundHolder?: Driver;
  backgroundQueue: Driver[];
  paused: boolean;
  busySeconds: number;
  noCountdownSeconds: number;
  unattended: boolean;
}

interface Reader extends AgentName {
  seconds: number;
}

/** What goes on on one display. */
interface Work {
  doing: string;
  target?: Rect;
  message: string;
  rules: string[];
  inputs: string;
}

interface Drivers extends Work {
  sharing: Sharing;
  readers: Reader[];
  listeners: Reader[];
  background?: Work;
}

interface Entry extends AgentName {
  id: string;
  time: string;
  kind: string;
  text: string;
  reason: string;
  repeats: number;
}

interface Task extends AgentName {
  id: string;
  goal: string;
  state: string;
  steps: number;
  lastSequence: number;
  activity: string;
  result?: TaskResult;
  schedule: string;
  background: boolean;
}

interface TaskResult {
  outcome: string;
  answer: string;
  hint: string;
  verdict: string;
  findings: { verdict: string; text: string }[];
  cost?: number;
}

interface SchedulePlan {
  name: string;
  task: { goal: string; allow: string[]; steps: string[]; background: boolean };
  at?: string;
  cron?: string;
  notification?: { apps: string[]; sender: string; pattern: string };
  maxRunsPerHour: number;
  maxCostPerDay: number;
  maxTokensPerDay: number;
}

interface Schedule {
  id: string;
  plan: SchedulePlan;
  token: string;
  state: string;
  remark: string;
  nextRun: string;
  lastRun?: { time: string; result?: TaskResult };
  zone: string;
  costToday: number;
  tokensToday: string;
}

interface Step {
  number: number;
  summary: string;
  observed: string;
}

interface Token {
  name: string;
  access: string;
  allow: string[];
  apps?: { only: string[]; deny: string[] };
  limits?: { maxAmount: string; recipients: string[]; apps: string[] };
  expires: string;
  spent: string[];
}

interface Screenshot {
  png: string;
  region: Rect;
  note: string;
}

/** The reply of each call. */
interface Replies {
  AnswerApproval: object;
  Talk: object;
  Evict: object;
  MoveUp: object;
  StopAll: object;
  Pause: object;
  Resume: object;
  RevokeToken: object;
  StopTask: object;
  RemoveSchedule: object;
  ReadJournal: { entries: Entry[] };
  ListTokens: { tokens: Token[] };
  InspectRun: { steps: Step[] };
  ReadScreen: { screen: { text: string } };
  TakeScreenshot: Screenshot;
}

/** One message of a daemon's stream, or why that stream has ended for now. */
type PhoneEvent = { phone: string; error?: Failure } & (
  | { topic: "approvals"; message?: { approvals: Approval[] } }
  | { topic: "drivers"; message?: Drivers }
  | { topic: "journal"; message?: { entries: Entry[] } }
  | { topic: "tasks"; message?: { tasks: Task[] } }
  | { topic: "schedules"; message?: { schedules: Schedule[] } }
  | { topic: "screen"; message?: { interruption: string } }
);
