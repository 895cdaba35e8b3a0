"""Queues two jobs, and works them off."""

import tabq

with tabq.open("example") as tab:
    tab.push_batch(["resize a.png", "resize b.png"])
    tab.sync()  # Now they survive a power cut too.

    # If this process dies before the ack, the job is queued again.
    while item := tab.claim():
        print("done:", item.text)
        tab.ack(item.id)
