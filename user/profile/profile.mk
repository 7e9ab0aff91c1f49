# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the formats of a profile need made first.

GENERATED := $(O)/generated/pprof.pb-c.h $(O)/generated/flame_graph_script.h

$(O)/generated/pprof.pb-c.h: user/profile/pprof.proto
	$(call say,PROTO,$<)
	$(Q)mkdir -p $(@D) && protoc-c -I$(<D) --c_out=$(@D) $<

$(O)/generated/pprof.pb-c.o: $(O)/generated/pprof.pb-c.h $(O)/flags
	$(Q)$(COMPILE) -c -o $@ $(@:.o=.c)

$(O)/generated/flame_graph_script.h: user/profile/flame_graph.js
	$(Q)mkdir -p $(@D) && { echo '#define FLAME_GRAPH_SCRIPT \'; \
		sed -e 1d -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n" \\/' $<; echo '""'; } >$@

$(addprefix $(O)/user/profile/,flame_graph.o pprof_read.o pprof_write.o): $(GENERATED)
