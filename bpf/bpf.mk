# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each hook set becomes a light skeleton: the kernel itself does the CO-RE relocations, so a start
# spends no time parsing the kernel's BTF.

TRIPLET := $(subst -pc-,-,$(subst -unknown-,-,$(shell $(CC) -dumpmachine)))
BPF_SOURCE_FLAGS := -target bpf -std=gnu11 -D__TARGET_ARCH_$(firstword $(subst -, ,$(TRIPLET))) \
	-Ivmlinux -Iinclude -idirafter /usr/include/$(TRIPLET) -idirafter /usr/$(TRIPLET)/include
SKELETONS := $(patsubst %.bpf.c,$(O)/%.skel.h,$(wildcard bpf/*.bpf.c))

# The oldest that are known to build bidrec, which are Debian 12's but for clang.
OLDEST_TOOLS := clang:13 libbpf:1.1 bpftool:7.1

$(O)/bpf/tools: FORCE
	$(Q)mkdir -p $(@D) && bpf/check-tools '$(CLANG)' '$(BPFTOOL)' $(OLDEST_TOOLS) >$@.new && \
		{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

$(O)/bpf/%.bpf.o: bpf/%.bpf.c $(O)/bpf/tools
	$(call say,BPF,$<)
	$(Q)mkdir -p $(@D) && $(CLANG) $(BPF_SOURCE_FLAGS) $(WARNINGS) -Wno-unused-parameter -Os -g \
		-fno-unroll-loops -mcpu=v3 -fdebug-prefix-map=$(CURDIR)=. -MMD -MP -c -o $@ $<

$(O)/bpf/%.skel.h: $(O)/bpf/%.bpf.o
	$(call say,SKEL,$@)
	$(Q)$(BPFTOOL) gen skeleton -L $< name $*_hooks > $@

$(addprefix $(O)/user/capture/,hooks.o probe.o wait_hooks.o): $(SKELETONS)

-include $(SKELETONS:.skel.h=.bpf.d)
