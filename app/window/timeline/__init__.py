"""Time: the timeline, the playhead and the sound that is played."""
