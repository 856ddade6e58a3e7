# SPDX-License-Identifier: MIT OR GPL-2.0
KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: modules modules_install clean
modules modules_install clean:
	@test -d "$(KDIR)" || { echo "No kernel headers in $(KDIR); install them, or set KDIR" >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@
