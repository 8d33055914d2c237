"""Flips Bluetooth: takes the lease, watches the screen, taps, and branches on an error's reason."""

import os
import sys

import grpc
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status
from phoned.v1 import apps_pb2, input_pb2, lease_pb2, screen_pb2
from phoned.v1.apps_pb2_grpc import AppServiceStub
from phoned.v1.input_pb2_grpc import InputServiceStub
from phoned.v1.lease_pb2_grpc import LeaseServiceStub
from phoned.v1.screen_pb2_grpc import ScreenServiceStub

Headers = tuple[tuple[str, str], ...]


def reason(error: grpc.RpcError) -> str:
    """The stable reason, such as STALE_REF. Branch on this, never on the message."""
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    info = ErrorInfo()
    return str(info.reason) if status and any(detail.Unpack(info) for detail in status.details) else ""


def acquire(leases: LeaseServiceStub, headers: Headers) -> str:
    while True:
        try:
            request = lease_pb2.AcquireLeaseRequest(note="Flip Bluetooth")
            return str(leases.AcquireLease(request, metadata=headers).lease.id)
        except grpc.RpcError as error:
            # A wait that runs out keeps its place in the queue.
            if reason(error) != "QUEUED":
                raise


def flip_bluetooth(channel: grpc.Channel, headers: Headers, lease: str) -> None:
    inputs = InputServiceStub(channel)
    inputs.PressKey(input_pb2.PressKeyRequest(lease=lease, key=input_pb2.KEY_HOME), metadata=headers)
    events = ScreenServiceStub(channel).WatchScreen(screen_pb2.WatchScreenRequest(), metadata=headers)
    next(events)  # The first is a snapshot; changes follow.

    tap = input_pb2.TapRequest(lease=lease, target=input_pb2.Target(selector=screen_pb2.Selector(text="Bluetooth")))
    try:
        reply = inputs.Tap(tap, metadata=headers)
    except grpc.RpcError as error:
        if reason(error) != "TARGET_NOT_FOUND":
            raise
        print("TARGET_NOT_FOUND: opening Settings first")
        AppServiceStub(channel).LaunchApp(apps_pb2.LaunchAppRequest(lease=lease, app="Settings"), metadata=headers)
        reply = inputs.Tap(tap, metadata=headers)
    print(reply.result.summary)

    texts = (event.change.text or event.snapshot.text for event in events)
    print("watched:", next(text for text in texts if "Bluetooth" in text))
    events.cancel()


def main() -> None:
    token = os.environ.get("PHONED_TOKEN", "").strip() or sys.exit("set PHONED_TOKEN to a token that may drive")
    headers = (("authorization", f"Bearer {token}"), ("phoned-agent", "python-example"))
    with grpc.insecure_channel(os.environ.get("PHONED_URL", "127.0.0.1:8765").removeprefix("http://")) as channel:
        leases = LeaseServiceStub(channel)
        lease = acquire(leases, headers)
        try:
            flip_bluetooth(channel, headers, lease)
        finally:
            leases.ReleaseLease(lease_pb2.ReleaseLeaseRequest(lease=lease), metadata=headers)


if __name__ == "__main__":
    main()
