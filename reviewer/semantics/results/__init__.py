"""What a call gives, held against what its caller does with it.

`FATES` has the caller's side and `RETURNS` the callee's. `runs.py` joins the two.
"""
