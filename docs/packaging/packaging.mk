# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make install|uninstall [PREFIX=/usr/local] [DESTDIR=]; make deb

PREFIX ?= /usr/local
# Each entry is SOURCE:MODE:PLACE.
INSTALLED = $(O)/bidrec:755:bin/bidrec \
	docs/bidrec.1:644:share/man/man1/bidrec.1 \
	docs/packaging/bidrec.bash:644:share/bash-completion/completions/bidrec \
	docs/packaging/bidrec.zsh:644:share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_bidrec
field = $(word $(1),$(subst :, ,$(2)))
place = "$(DESTDIR)$(PREFIX)/$(call field,3,$(1))"

.PHONY: install uninstall deb
install: $(O)/bidrec
	$(Q)$(foreach entry,$(INSTALLED),install -D -m $(call field,2,$(entry)) \
		$(call field,1,$(entry)) $(call place,$(entry)) &&) true

uninstall:
	$(Q)rm -f $(foreach entry,$(INSTALLED),$(call place,$(entry)))

deb:
	$(Q)rm -rf $(O)/deb
	$(Q)$(SUBMAKE) install PREFIX=/usr DESTDIR=$(O)/deb/debian/bidrec
	$(Q)docs/packaging/make-deb $(O)/deb $(VERSION) $(abspath $(O))
