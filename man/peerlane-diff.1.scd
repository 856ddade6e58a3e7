peerlane-diff(1)

# NAME

peerlane-diff - say what changed that matters between two inputs

# SYNOPSIS

*peerlane diff* _A_ _B_ [*--with* _KINDS_] [*--assume* _X_]... [*--json*]

# DESCRIPTION

Says how _B_ differs from _A_, such as by a lost GPU, a narrower link, ACS, the IOMMU
mode, a BAR's size, the driver or boot options, and which verdicts changed with
it. Each is anything that *--from* takes; */* is this host's files. Evidence that
one side lacks is listed apart, and is no change. _docs/fleet.md_ lists the aspects.

*--with* _nic_,_ssd_
	Also compare drives, and each GPU's routes to every device of these kinds.

# FIELDS

*differences*
	Each has its *aspect*, its *kind* (*change* or *verdict*), the values *a* and *b*, the
	*devices* (for pairs, both ends in turn) and a *summary*.

*not_compared*
	The same, with *lacking_in* (*a* or *b*) in place of the kind and the values.

# EXIT STATUS

0 if there is no difference, 1 if there is; 65 or 66 if an input cannot be read.

# SEE ALSO

*peerlane*(1), *peerlane-fleet*(1), *peerlane-snapshot*(1), *peerlane_diff_new*(3)
