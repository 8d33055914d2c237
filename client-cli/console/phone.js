// What the page knows of one phone, from its daemon's streams.

const MAX_ENTRIES = 200;

/** @param {Entry} entry */
export function entryKey(entry) {
  return entry.id || `${entry.time} ${entry.text}`;
}

export class Phone {
  /** @type {Approval[]} */
  approvals = [];
  /**
   * Unset until the daemon has answered.
   * @type {Drivers | undefined}
   */
  drivers;
  /** When that came. The seconds in it count from then. */
  driversTime = 0;
  /**
   * Oldest first.
   * @type {Entry[]}
   */
  entries = [];
  /** @type {Task[]} */
  tasks = [];
  /** @type {Failure | undefined} */
  tasksFailure;
  /** @type {Schedule[]} */
  schedules = [];
  /** @type {Failure | undefined} */
  schedulesFailure;
  /** Why each of the streams that the owner relies on has broken, if it has. */
  failures = { drivers: "", approvals: "" };

  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  /** Why the daemon cannot be heard, if it cannot. */
  get lost() {
    return this.failures.drivers || this.failures.approvals;
  }

  /** @param {PhoneEvent} event */
  hear(event) {
    if (event.topic === "approvals") {
      this.approvals = event.message?.approvals ?? [];
      this.failures.approvals = event.error?.message ?? "";
    } else if (event.topic === "drivers") {
      this.drivers = event.message;
      this.driversTime = Date.now();
      this.failures.drivers = event.error?.message ?? "";
    } else if (event.topic === "tasks") {
      this.tasks = event.message?.tasks ?? [];
      this.tasksFailure = event.error;
    } else if (event.topic === "schedules") {
      this.schedules = event.message?.schedules ?? [];
      this.schedulesFailure = event.error;
    } else if (event.topic === "journal") {
      // A line that grows comes again under its id, and so do the latest after a broken stream.
      const all = [...this.entries, ...(event.message?.entries ?? [])];
      this.entries = [...new Map(all.map((entry) => [entryKey(entry), entry])).values()].slice(-MAX_ENTRIES);
    }
  }

  /** Nothing that waited can be answered now, and nobody is known to drive. */
  forget() {
    this.approvals = [];
    this.drivers = undefined;
  }
}
