# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the formats of a profile need made first.

GENERATED := $(O)/generated/pprof.pb-c.h

$(O)/generated/pprof.pb-c.h: user/profile/pprof.proto
	$(call say,PROTO,$<)
	$(Q)mkdir -p $(@D) && protoc-c -I$(<D) --c_out=$(@D) $<

$(O)/generated/pprof.pb-c.o: $(O)/generated/pprof.pb-c.h $(O)/flags
	$(Q)$(COMPILE) -c -o $@ $(@:.o=.c)

$(addprefix $(O)/user/profile/,pprof_read.o pprof_write.o): $(GENERATED)
