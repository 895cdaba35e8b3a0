"""The desktop view of one tab. It keeps no copy of the queue, and never sends an item itself."""
