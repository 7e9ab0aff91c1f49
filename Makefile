# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make [V=1] [O=DIR] [ZSTD=0] [STATIC=1] [SANITIZE=address,undefined] [CROSS_COMPILE=PREFIX]

VERSION := 0.1.0
O ?= build
ZSTD ?= 1
CLANG ?= clang
# The ending of the names of the clang tools that lint and fuzz, which must know C23.
LLVM ?= -22
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool /usr/sbin/bpftool) bpftool)
# Ubuntu's own bpftool and perf are wrappers that need the package of the running kernel.
PERF ?= $(firstword $(wildcard /usr/lib/linux-tools/*/perf) perf)
PYTHON ?= /usr/bin/python3
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
TRIPLET := $(MACHINE)-linux-gnu
Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),@printf '  %-6s %s\n' '$(1)' '$(2)')

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wno-missing-field-initializers $(if $(CI)$(WERROR),-Werror)
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
SOURCE_FLAGS := -std=gnu23 -D_GNU_SOURCE -DBIDREC_VERSION='"$(VERSION)"' \
	-Iuser -Iinclude -isystem $(O)/bpf -isystem $(O)/generated $(if $(CROSS_COMPILE),-idirafter /usr/include)
IS_CLANG := $(findstring clang,$(shell $(CC) --version))
# Structs and unions go whole to the kernel and into files. clang zeroes their padding unasked.
ZEROED_PADDING := $(if $(IS_CLANG),,-fzero-init-padding-bits=all)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(INSTRUMENT) $(ZEROED_PADDING) -pthread -fstack-protector-strong \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(COMPILE) -Wl,--build-id $(if $(filter 1,$(STATIC)),-static) $(LDFLAGS)
LIBS := -ldw -lelf -ljson-c -lprotobuf-c -liberty $(if $(filter 1,$(ZSTD) $(STATIC)),-lzstd) $(if $(filter 1,$(STATIC)),-lbz2) -llzma -lz -lm

SOURCES := $(filter-out user/perfdata/compress$(if $(filter 1,$(ZSTD)),_none).c,$(wildcard user/*/*.c))
OBJECTS := $(SOURCES:%.c=$(O)/%.o) $(O)/generated/pprof.pb-c.o

.PHONY: all clean demo setup FORCE
.DELETE_ON_ERROR:
.SECONDARY:
# Goals such as `setup test` run in the order given; each builds in parallel through $(SUBMAKE).
ifneq ($(filter setup clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

all: $(O)/bidrec

$(O)/bidrec: $(O)/user/main.o $(O)/libbidrec.a
	$(call say,LINK,$@)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

$(O)/libbidrec.a: $(OBJECTS) $(O)/link-flags
	$(Q)rm -f $@ && $(AR) rcs $@ $(OBJECTS)

$(O)/%.o: %.c $(O)/flags | $(O)/tools
	$(call say,CC,$<)
	$(Q)mkdir -p $(@D) && $(COMPILE) -MMD -MP -c -o $@ $<

# Rewritten only when the flags change, so that a change of flags rebuilds.
$(O)/flags: FLAGS = $(COMPILE)
$(O)/link-flags: FLAGS = $(LINK) $(LIBS) ZSTD=$(ZSTD)
$(O)/flags $(O)/link-flags: FORCE
	$(Q)mkdir -p $(@D) && echo '$(subst ',,$(FLAGS))' > $@.new && \
		{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

OLDEST_TOOLS := $(if $(IS_CLANG),clang:22,gcc:16):CC clang:13:CLANG libbpf:1.1:CLANG bpftool:7.1:BPFTOOL

$(O)/tools: FORCE
	$(Q)mkdir -p $(@D) && CC='$(CC)' CLANG='$(CLANG)' BPFTOOL='$(BPFTOOL)' \
		./check-tools $(OLDEST_TOOLS) >$@.new && \
		{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

demo:
	$(Q)$(SUBMAKE) all
	$(O)/bidrec -g -o $(O)/demo.data -- $(CC) $(SOURCE_FLAGS) -O3 -fsyntax-only $(SOURCES)
	$(O)/bidrec report $(O)/demo.data --top 15
	$(O)/bidrec report $(O)/demo.data -o $(O)/demo.svg

clean:
	$(Q)rm -rf $(O)

setup:
	$(Q).ci/install-packages $(filter test lint fuzz bench deb test-vm,$(MAKECMDGOALS))

-include $(OBJECTS:.o=.d) $(O)/user/main.d
include $(wildcard bpf/*.mk user/*/*.mk tests/*.mk tests/*/*.mk docs/*/*.mk)
