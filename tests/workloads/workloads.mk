# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The programs that the tests record. They are never instrumented, so all builds can share them.

WORKLOADS ?= build/workloads$(if $(CROSS_COMPILE),-$(CROSS_COMPILE:-=))
# For arm64 and for 32 bits, the distribution's own gcc builds them, and may know only a part of C23.
OTHER_CC := $(TRIPLET)-gcc -std=gnu2x
WORKLOAD_COMPILER = $(if $(CROSS_COMPILE),$(OTHER_CC),$(CC) -std=gnu23)
WORKLOAD_CC = $(WORKLOAD_COMPILER) -D_GNU_SOURCE $(WARNINGS) -O1 -g -fno-omit-frame-pointer \
	-fno-optimize-sibling-calls -pthread -Wl,--build-id
WORKLOAD_HEADERS := $(wildcard tests/workloads/*.h)
WORKLOAD_FILES := $(patsubst tests/workloads/%.c,$(WORKLOADS)/%,$(wildcard tests/workloads/*.c))

$(WORKLOADS)/%: tests/workloads/%.c $(WORKLOAD_HEADERS)
	$(Q)mkdir -p $(@D) && $(WORKLOAD_CC) -o $@ $<

# $(call variant,NAME,FLAGS): spin.c built another way, with hot_NAME as its hot function.
define variant
WORKLOAD_FILES += $(WORKLOADS)/$(1)
$(WORKLOADS)/$(1): tests/workloads/spin.c $(WORKLOAD_HEADERS) tests/workloads/workloads.mk
	$(Q)mkdir -p $$(@D) && $(WORKLOAD_CC) -DHOT=hot_$(basename $(1)) $(2) -o $$@ $$<
endef
comma := ,
id_flag = -Wl$(comma)--build-id=$(1)

$(eval $(call variant,alpha,))
$(eval $(call variant,beta,))
$(eval $(call variant,liba.so,-shared -fPIC))
$(eval $(call variant,libb.so,-shared -fPIC))
$(eval $(call variant,libwide.so,-shared -fPIC -z separate-code -z max-page-size=0x200000))
$(eval $(call variant,nofp,-fomit-frame-pointer))
$(eval $(call variant,static,-static))
$(eval $(call variant,id8,$(call id_flag,0x0123456789abcdef)))
$(eval $(call variant,id16,$(call id_flag,md5)))
$(eval $(call variant,id32,$(call id_flag,0x$(shell seq -s '' 10 41))))
$(eval $(call variant,noid,$(call id_flag,none)))

# Pairs that differ in nothing but the name of that function.
$(foreach n,1 2,$(eval $(call variant,noid$(n),$(call id_flag,none))))
$(foreach n,1 2,$(eval $(call variant,fixed$(n),$(call id_flag,0x$(shell seq -s '' 10 29)))))
$(foreach n,1 2,$(eval $(call variant,long$(n),$(call id_flag,0x$(shell seq -s '' 10 40)0$(n)))))
$(foreach n,1 2,$(eval $(call variant,libfixed$(n).so,-shared -fPIC $(call id_flag,0x12345678))))
$(eval $(call variant,libnoid.so,-shared -fPIC $(call id_flag,none)))
$(eval $(call variant,nopie,-no-pie))
$(eval $(call variant,id2,$(call id_flag,0x1234)))

# $(call stacks_variant,NAME,FLAGS): stacks.c as programs are usually built, or in another way.
define stacks_variant
WORKLOAD_FILES += $(WORKLOADS)/$(1)
$(WORKLOADS)/$(1): tests/workloads/stacks.c $(WORKLOAD_HEADERS) tests/workloads/workloads.mk
	$(Q)mkdir -p $$(@D) && $$(WORKLOAD_CC) -fomit-frame-pointer $(2) -o $$@ $$<
endef
$(eval $(call stacks_variant,stacks-eh,))
$(eval $(call stacks_variant,stacks-static,-static))
$(eval $(call stacks_variant,stacks-debug,-fno-asynchronous-unwind-tables -fno-unwind-tables))
ifeq ($(MACHINE),x86_64)
$(WORKLOADS)/stacks-32: WORKLOAD_COMPILER = $(OTHER_CC)
$(eval $(call stacks_variant,stacks-32,-m32 -idirafter /usr/include/x86_64-linux-gnu))
$(eval $(call stacks_variant,stacks-bare-plt,-Wl$(comma)--no-ld-generated-unwind-info))
else
$(eval $(call stacks_variant,stacks-signed,-mbranch-protection=pac-ret+leaf))
endif

$(WORKLOADS)/waiter: WORKLOAD_CC += -fomit-frame-pointer -no-pie

ifeq ($(CROSS_COMPILE),)
WORKLOAD_FILES += $(WORKLOADS)/inlined
$(WORKLOADS)/inlined: tests/workloads/inlined.cc
	$(Q)mkdir -p $(@D) && $(CXX) -std=gnu++23 -O2 -g -Wl,--build-id -o $@ $<
endif

WORKLOAD_FILES += $(WORKLOADS)/fail_write.so $(WORKLOADS)/old_kernel.so
$(WORKLOADS)/%.so: tests/workloads/preload/%.c
	$(Q)mkdir -p $(@D) && $(WORKLOAD_CC) -shared -fPIC -o $@ $<

.PHONY: workloads
workloads: $(WORKLOAD_FILES)
