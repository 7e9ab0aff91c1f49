# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each hook set becomes a light skeleton: the kernel itself does the CO-RE relocations, so a start
# spends no time parsing the kernel's BTF.

# This code and include/ are C11, since the distribution's own clang must build them.
BPF_SOURCE_FLAGS := -target bpf -std=gnu11 -D__TARGET_ARCH_$(MACHINE) \
	-Ivmlinux -Iinclude -idirafter /usr/include/$(TRIPLET) -idirafter /usr/$(TRIPLET)/include
SKELETONS := $(patsubst %.bpf.c,$(O)/%.skel.h,$(wildcard bpf/*.bpf.c))

$(O)/bpf/%.bpf.o: bpf/%.bpf.c $(O)/tools
	$(call say,BPF,$<)
	$(Q)mkdir -p $(@D) && $(CLANG) $(BPF_SOURCE_FLAGS) $(WARNINGS) -Wno-unused-parameter -Os -g \
		-fno-unroll-loops -mcpu=v3 -fdebug-prefix-map=$(CURDIR)=. -MMD -MP -c -o $@ $<

$(O)/bpf/%.skel.h: $(O)/bpf/%.bpf.o
	$(call say,SKEL,$@)
	$(Q)$(BPFTOOL) gen skeleton -L $< name $*_hooks > $@

$(addprefix $(O)/user/capture/,hooks.o probe.o wait_hooks.o): $(SKELETONS)

-include $(SKELETONS:.skel.h=.bpf.d)
