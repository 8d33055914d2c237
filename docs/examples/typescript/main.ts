// Flips Bluetooth: takes the lease, watches the screen, taps, and branches on an error's reason.

import { ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { ErrorInfoSchema } from "./generated/error_info_pb.js";
import { AppService } from "./generated/phoned/v1/apps_pb.js";
import { InputService, Key, type TapResponse } from "./generated/phoned/v1/input_pb.js";
import { LeaseService } from "./generated/phoned/v1/lease_pb.js";
import { ScreenService } from "./generated/phoned/v1/screen_pb.js";

const token: string | undefined = process.env.PHONED_TOKEN?.trim();
if (!token) throw new Error("set PHONED_TOKEN to a token that may drive");

const identify: Interceptor = (next) => (request) => {
  request.header.set("authorization", `Bearer ${token}`);
  request.header.set("phoned-agent", "typescript-example");
  return next(request);
};
const address: string = (process.env.PHONED_URL ?? "127.0.0.1:8765").replace("http://", "");
const transport = createGrpcTransport({ baseUrl: `http://${address}`, interceptors: [identify] });
const leases = createClient(LeaseService, transport);
const inputs = createClient(InputService, transport);

/** The stable reason, such as STALE_REF. Branch on this, never on the message. */
function reason(error: unknown): string | undefined {
  return ConnectError.from(error).findDetails(ErrorInfoSchema)[0]?.reason;
}

async function acquire(): Promise<string> {
  for (;;) {
    try {
      return (await leases.acquireLease({ note: "Flip Bluetooth" })).lease?.id ?? "";
    } catch (error) {
      // A wait that runs out keeps its place in the queue.
      if (reason(error) !== "QUEUED") throw error;
    }
  }
}

async function tapBluetooth(lease: string): Promise<TapResponse> {
  const request = { lease, target: { by: { case: "selector" as const, value: { text: "Bluetooth" } } } };
  try {
    return await inputs.tap(request);
  } catch (error) {
    if (reason(error) !== "TARGET_NOT_FOUND") throw error;
    console.log("TARGET_NOT_FOUND: opening Settings first");
    await createClient(AppService, transport).launchApp({ lease, app: "Settings" });
    return await inputs.tap(request);
  }
}

async function flipBluetooth(lease: string, signal: AbortSignal): Promise<void> {
  await inputs.pressKey({ lease, key: Key.HOME });
  let hasTapped = false;
  for await (const { event } of createClient(ScreenService, transport).watchScreen({}, { signal })) {
    // The first is a snapshot; changes follow.
    if (!hasTapped) {
      console.log((await tapBluetooth(lease)).result?.summary);
      hasTapped = true;
    } else if ((event.case === "change" || event.case === "snapshot") && event.value.text.includes("Bluetooth")) {
      console.log(`watched: ${event.value.text}`);
      return;
    }
  }
  throw new Error("the watch ended");
}

const lease: string = await acquire();
const watching = new AbortController();
try {
  await flipBluetooth(lease, watching.signal);
} finally {
  watching.abort();
  await leases.releaseLease({ lease });
}
