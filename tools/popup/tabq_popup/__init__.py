"""The desktop view of one tab. Keeps no copy of the queue, and never sends an item itself."""
