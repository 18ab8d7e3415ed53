"""One model of the reviewed program, which every rule asks. It is internal."""
