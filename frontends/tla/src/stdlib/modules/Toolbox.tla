LOCAL INSTANCE TLC
LOCAL INSTANCE TLCExt

_TETrace == Trace
_TEPosition == TLCGet("level")
