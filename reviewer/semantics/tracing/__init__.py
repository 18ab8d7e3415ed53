"""A program's settings, followed forwards from where it loads them to where it reads them.

`Program.values` says what an expression may be on any run. A trace adds what holds for one program: which parameter
is given which section. Start with `tracer.trace_of`.
"""
