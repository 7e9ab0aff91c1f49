	.file	"inlined.cc"
	.text
	.p2align 4
	.type	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElmNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.isra.0, @function
_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElmNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.isra.0:
.LFB3149:
	.cfi_startproc
	leaq	-1(%rdx), %rax
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movq	%rdx, %r13
	movq	%rcx, %r9
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	andl	$1, %r13d
	movq	%rdx, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	movq	%rax, %rbp
	shrq	$63, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	addq	%rax, %rbp
	sarq	%rbp
	cmpq	%rbp, %rsi
	jge	.L2
	movq	%rsi, %r8
	jmp	.L4
	.p2align 4,,10
	.p2align 3
.L9:
	movq	%rdx, %r8
.L4:
	leaq	1(%r8), %rax
	leaq	(%rax,%rax), %rdx
	salq	$4, %rax
	leaq	-1(%rdx), %r10
	addq	%rdi, %rax
	leaq	(%rdi,%r10,8), %r11
	movq	(%rax), %rcx
	movq	(%r11), %rbx
	cmpq	%rbx, %rcx
	jnb	.L3
	movq	%rbx, %rcx
	movq	%r11, %rax
	movq	%r10, %rdx
.L3:
	movq	%rcx, (%rdi,%r8,8)
	cmpq	%rdx, %rbp
	jg	.L9
	testq	%r13, %r13
	je	.L8
.L5:
	leaq	-1(%rdx), %r8
	movq	%r8, %rcx
	shrq	$63, %rcx
	addq	%r8, %rcx
	sarq	%rcx
	cmpq	%rsi, %rdx
	jg	.L7
	jmp	.L6
	.p2align 4,,10
	.p2align 3
.L16:
	leaq	-1(%rcx), %rdx
	movq	%r8, (%rax)
	movq	%rdx, %rax
	shrq	$63, %rax
	addq	%rdx, %rax
	movq	%rcx, %rdx
	sarq	%rax
	cmpq	%rcx, %rsi
	jge	.L15
	movq	%rax, %rcx
.L7:
	leaq	(%rdi,%rcx,8), %r10
	leaq	(%rdi,%rdx,8), %rax
	movq	(%r10), %r8
	cmpq	%r9, %r8
	jb	.L16
.L6:
	movq	%r9, (%rax)
	popq	%rbx
	.cfi_remember_state
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L2:
	.cfi_restore_state
	leaq	(%rdi,%rsi,8), %rax
	testq	%r13, %r13
	jne	.L6
	movq	%rsi, %rdx
	.p2align 4,,10
	.p2align 3
.L8:
	subq	$2, %r12
	movq	%r12, %rcx
	shrq	$63, %rcx
	addq	%r12, %rcx
	sarq	%rcx
	cmpq	%rdx, %rcx
	jne	.L5
	leaq	1(%rdx,%rdx), %rdx
	leaq	(%rdi,%rdx,8), %rcx
	movq	(%rcx), %r8
	movq	%r8, (%rax)
	movq	%rcx, %rax
	jmp	.L5
	.p2align 4,,10
	.p2align 3
.L15:
	movq	%r10, %rax
	movq	%r9, (%rax)
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3149:
	.size	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElmNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.isra.0, .-_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElmNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.isra.0
	.p2align 4
	.type	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0, @function
_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0:
.LFB3151:
	.cfi_startproc
	cmpq	%rsi, %rdi
	je	.L29
	pushq	%r14
	.cfi_def_cfa_offset 16
	.cfi_offset 14, -16
	movq	%rsi, %r14
	pushq	%r13
	.cfi_def_cfa_offset 24
	.cfi_offset 13, -24
	movq	%rdi, %r13
	pushq	%r12
	.cfi_def_cfa_offset 32
	.cfi_offset 12, -32
	pushq	%rbp
	.cfi_def_cfa_offset 40
	.cfi_offset 6, -40
	pushq	%rbx
	.cfi_def_cfa_offset 48
	.cfi_offset 3, -48
	leaq	8(%rdi), %rbx
	cmpq	%rbx, %rsi
	je	.L17
	movl	$8, %r12d
	jmp	.L25
	.p2align 4,,10
	.p2align 3
.L32:
	cmpq	%rbx, %r13
	je	.L21
	movq	%rbx, %rdx
	leaq	0(%r13,%r12), %rdi
	movq	%r13, %rsi
	subq	%r13, %rdx
	call	memmove@PLT
.L21:
	addq	$8, %rbx
	movq	%rbp, 0(%r13)
	cmpq	%r14, %rbx
	je	.L17
.L25:
	movq	(%rbx), %rbp
	movq	%rbx, %rcx
	cmpq	0(%r13), %rbp
	jb	.L32
	movq	-8(%rbx), %rdx
	leaq	-8(%rbx), %rax
	cmpq	%rdx, %rbp
	jnb	.L23
	.p2align 4,,10
	.p2align 3
.L24:
	movq	%rdx, 8(%rax)
	movq	%rax, %rcx
	movq	-8(%rax), %rdx
	subq	$8, %rax
	cmpq	%rdx, %rbp
	jb	.L24
.L23:
	addq	$8, %rbx
	movq	%rbp, (%rcx)
	cmpq	%r14, %rbx
	jne	.L25
.L17:
	popq	%rbx
	.cfi_def_cfa_offset 40
	popq	%rbp
	.cfi_def_cfa_offset 32
	popq	%r12
	.cfi_def_cfa_offset 24
	popq	%r13
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	ret
.L29:
	.cfi_restore 3
	.cfi_restore 6
	.cfi_restore 12
	.cfi_restore 13
	.cfi_restore 14
	ret
	.cfi_endproc
.LFE3151:
	.size	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0, .-_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0
	.p2align 4
	.type	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0, @function
_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0:
.LFB3153:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movq	%rsi, %rax
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	subq	%rdi, %rax
	movq	%rdi, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$8, %rsp
	.cfi_def_cfa_offset 48
	cmpq	$128, %rax
	jle	.L33
	movq	%rdx, %r13
	movq	%rsi, %r8
	leaq	8(%rdi), %rbx
	testq	%rdx, %rdx
	je	.L67
.L36:
	movdqu	(%r12), %xmm0
	sarq	$4, %rax
	movq	-8(%r8), %rcx
	subq	$1, %r13
	leaq	(%r12,%rax,8), %rsi
	movhlps	%xmm0, %xmm2
	movq	(%rsi), %rax
	movdqa	%xmm0, %xmm1
	movq	%xmm0, %r9
	movq	%xmm2, %rdx
	shufpd	$1, %xmm0, %xmm1
	cmpq	%rax, %rdx
	jnb	.L42
	cmpq	%rcx, %rax
	jb	.L48
	cmpq	%rcx, %rdx
	jb	.L66
.L45:
	movups	%xmm1, (%r12)
	movq	-8(%r8), %rcx
.L44:
	movq	%r8, %rsi
	movq	%rbx, %rax
	cmpq	%rdx, %r9
	jnb	.L59
	.p2align 4,,10
	.p2align 3
.L69:
	addq	$8, %rax
	.p2align 4,,10
	.p2align 3
.L50:
	movq	%rax, %rdi
	movq	(%rax), %r9
	addq	$8, %rax
	cmpq	%rdx, %r9
	jb	.L50
	movq	%rdi, %rbp
	cmpq	%rcx, %rdx
	jnb	.L51
.L70:
	leaq	-16(%rsi), %rax
	.p2align 4,,10
	.p2align 3
.L52:
	movq	%rax, %rsi
	movq	(%rax), %rcx
	subq	$8, %rax
	cmpq	%rcx, %rdx
	jb	.L52
	cmpq	%rsi, %rbp
	jnb	.L68
.L54:
	movq	%rcx, 0(%rbp)
	leaq	8(%rbp), %rax
	movq	-8(%rsi), %rcx
	movq	%r9, (%rsi)
	movq	(%r12), %rdx
	movq	8(%rbp), %r9
	cmpq	%rdx, %r9
	jb	.L69
.L59:
	movq	%rax, %rbp
	cmpq	%rcx, %rdx
	jb	.L70
	.p2align 4,,10
	.p2align 3
.L51:
	subq	$8, %rsi
	cmpq	%rsi, %rbp
	jb	.L54
	.p2align 4,,10
	.p2align 3
.L68:
	movq	%r13, %rdx
	movq	%r8, %rsi
	movq	%rbp, %rdi
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0
	movq	%rbp, %rax
	subq	%r12, %rax
	cmpq	$128, %rax
	jle	.L33
	testq	%r13, %r13
	je	.L56
	movq	%rbp, %r8
	jmp	.L36
.L42:
	cmpq	%rcx, %rdx
	jb	.L45
	cmpq	%rcx, %rax
	jnb	.L48
.L66:
	movq	%rcx, (%r12)
	movq	%r9, %rcx
	movq	%r9, -8(%r8)
	movq	(%r12), %rdx
	movq	8(%r12), %r9
	jmp	.L44
.L48:
	movq	%rax, (%r12)
	movq	%r9, (%rsi)
	movq	8(%r12), %r9
	movq	(%r12), %rdx
	movq	-8(%r8), %rcx
	jmp	.L44
.L67:
	movq	%rsi, %rbp
.L56:
	sarq	$3, %rax
	leaq	-2(%rax), %rsi
	movq	%rax, %rbx
	sarq	%rsi
	jmp	.L38
.L71:
	subq	$1, %rsi
.L38:
	movq	(%r12,%rsi,8), %rcx
	movq	%rbx, %rdx
	movq	%r12, %rdi
	call	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElmNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.isra.0
	testq	%rsi, %rsi
	jne	.L71
	subq	$8, %rbp
	.p2align 4,,10
	.p2align 3
.L39:
	movq	(%r12), %rax
	movq	%rbp, %rbx
	movq	0(%rbp), %rcx
	xorl	%esi, %esi
	subq	%r12, %rbx
	movq	%r12, %rdi
	subq	$8, %rbp
	movq	%rax, 8(%rbp)
	movq	%rbx, %rdx
	sarq	$3, %rdx
	call	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElmNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.isra.0
	cmpq	$8, %rbx
	jg	.L39
.L33:
	addq	$8, %rsp
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3153:
	.size	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0, .-_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0
	.align 2
	.p2align 4
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0:
.LFB3160:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	%rdi, 16(%rsp)
	testq	%rdi, %rdi
	je	.L72
.L99:
	movq	16(%rsp), %rax
	movq	24(%rax), %rax
	movq	%rax, (%rsp)
	testq	%rax, %rax
	je	.L74
.L97:
	movq	(%rsp), %rax
	movq	24(%rax), %rax
	movq	%rax, 8(%rsp)
	testq	%rax, %rax
	je	.L75
.L95:
	movq	8(%rsp), %rax
	movq	24(%rax), %r15
	testq	%r15, %r15
	je	.L76
.L93:
	movq	24(%r15), %rbx
	testq	%rbx, %rbx
	je	.L77
.L91:
	movq	24(%rbx), %rbp
	testq	%rbp, %rbp
	je	.L78
.L89:
	movq	24(%rbp), %r12
	testq	%r12, %r12
	je	.L79
.L87:
	movq	24(%r12), %r14
	testq	%r14, %r14
	je	.L80
.L85:
	movq	24(%r14), %r13
	testq	%r13, %r13
	je	.L81
.L83:
	movq	24(%r13), %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	movq	%r13, %rdx
	movq	16(%r13), %r13
	movq	32(%rdx), %rdi
	leaq	48(%rdx), %rcx
	cmpq	%rcx, %rdi
	je	.L82
	movq	48(%rdx), %rax
	movq	%rdx, 24(%rsp)
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
	movq	24(%rsp), %rdx
.L82:
	movl	$72, %esi
	movq	%rdx, %rdi
	call	_ZdlPvm@PLT
	testq	%r13, %r13
	jne	.L83
.L81:
	movq	32(%r14), %rdi
	leaq	48(%r14), %rdx
	movq	16(%r14), %r13
	cmpq	%rdx, %rdi
	je	.L84
	movq	48(%r14), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L84:
	movl	$72, %esi
	movq	%r14, %rdi
	call	_ZdlPvm@PLT
	testq	%r13, %r13
	je	.L80
	movq	%r13, %r14
	jmp	.L85
.L78:
	movq	32(%rbx), %rdi
	leaq	48(%rbx), %rax
	movq	16(%rbx), %rbp
	cmpq	%rax, %rdi
	je	.L90
	movq	48(%rbx), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L90:
	movl	$72, %esi
	movq	%rbx, %rdi
	call	_ZdlPvm@PLT
	testq	%rbp, %rbp
	je	.L77
	movq	%rbp, %rbx
	jmp	.L91
	.p2align 4,,10
	.p2align 3
.L79:
	movq	32(%rbp), %rdi
	leaq	48(%rbp), %rax
	movq	16(%rbp), %r12
	cmpq	%rax, %rdi
	je	.L88
	movq	48(%rbp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L88:
	movl	$72, %esi
	movq	%rbp, %rdi
	call	_ZdlPvm@PLT
	testq	%r12, %r12
	je	.L78
	movq	%r12, %rbp
	jmp	.L89
.L77:
	movq	32(%r15), %rdi
	leaq	48(%r15), %rax
	movq	16(%r15), %rbx
	cmpq	%rax, %rdi
	je	.L92
	movq	48(%r15), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L92:
	movl	$72, %esi
	movq	%r15, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L76
	movq	%rbx, %r15
	jmp	.L93
	.p2align 4,,10
	.p2align 3
.L80:
	movq	32(%r12), %rdi
	leaq	48(%r12), %rax
	movq	16(%r12), %r13
	cmpq	%rax, %rdi
	je	.L86
	movq	48(%r12), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L86:
	movl	$72, %esi
	movq	%r12, %rdi
	call	_ZdlPvm@PLT
	testq	%r13, %r13
	je	.L79
	movq	%r13, %r12
	jmp	.L87
.L76:
	movq	8(%rsp), %rcx
	movq	32(%rcx), %rdi
	leaq	48(%rcx), %rax
	movq	16(%rcx), %rbx
	cmpq	%rax, %rdi
	je	.L94
	movq	48(%rcx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, 24(%rsp)
	call	_ZdlPvm@PLT
.L94:
	movq	8(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L75
	movq	%rbx, 8(%rsp)
	jmp	.L95
.L75:
	movq	(%rsp), %rdx
	movq	32(%rdx), %rdi
	leaq	48(%rdx), %rax
	movq	16(%rdx), %rbx
	cmpq	%rax, %rdi
	je	.L96
	movq	48(%rdx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, 8(%rsp)
	call	_ZdlPvm@PLT
.L96:
	movq	(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L74
	movq	%rbx, (%rsp)
	jmp	.L97
.L72:
	addq	$40, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L74:
	.cfi_restore_state
	movq	16(%rsp), %rcx
	movq	32(%rcx), %rdi
	leaq	48(%rcx), %rax
	movq	16(%rcx), %rbx
	cmpq	%rax, %rdi
	je	.L98
	movq	48(%rcx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, (%rsp)
	call	_ZdlPvm@PLT
.L98:
	movq	16(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L72
	movq	%rbx, 16(%rsp)
	jmp	.L99
	.cfi_endproc
.LFE3160:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	.p2align 4
	.globl	_ZN4work7plantedEi
	.type	_ZN4work7plantedEi, @function
_ZN4work7plantedEi:
.LFB2345:
	.cfi_startproc
	imull	$1000, %edi, %r8d
	testl	%edi, %edi
	jle	.L137
	xorl	%edx, %edx
	.p2align 4,,10
	.p2align 3
.L139:
	movq	_ZN4work4sinkE(%rip), %rax
	movq	_ZN4work4sinkE(%rip), %rsi
	movq	_ZN4work4sinkE(%rip), %rcx
	imulq	%rsi, %rax
	imulq	%rcx, %rax
	addq	%rdx, %rax
	addq	$1, %rdx
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpl	%edx, %r8d
	jg	.L139
.L137:
	ret
	.cfi_endproc
.LFE2345:
	.size	_ZN4work7plantedEi, .-_ZN4work7plantedEi
	.p2align 4
	.globl	_ZN4work12sort_numbersEv
	.type	_ZN4work12sort_numbersEv, @function
_ZN4work12sort_numbersEv:
.LFB2346:
	.cfi_startproc
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	movl	$32000, %edi
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	call	_Znwm@PLT
	movl	$31992, %edx
	xorl	%esi, %esi
	movq	$0, (%rax)
	movq	%rax, %rbp
	leaq	8(%rax), %rdi
	leaq	32000(%rax), %rbx
	call	memset@PLT
	movq	%rbp, %rdx
	movabsq	$6364136223846793005, %rsi
	.p2align 4,,10
	.p2align 3
.L142:
	movq	_ZN4work4sinkE(%rip), %rcx
	addq	$8, %rdx
	movq	%rcx, %rax
	shrq	$7, %rax
	xorq	%rcx, %rax
	imulq	%rsi, %rax
	addq	$1, %rax
	movq	%rax, -8(%rdx)
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpq	%rdx, %rbx
	jne	.L142
	movq	%rbx, %rsi
	movq	%rbp, %rdi
	movl	$22, %edx
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0
	leaq	128(%rbp), %r12
	movq	%rbp, %rdi
	movq	%r12, %rsi
	call	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0
.L145:
	movq	(%r12), %rcx
	movq	-8(%r12), %rdx
	leaq	-8(%r12), %rax
	cmpq	%rdx, %rcx
	jnb	.L146
	.p2align 4,,10
	.p2align 3
.L144:
	movq	%rdx, 8(%rax)
	movq	%rax, %rsi
	movq	-8(%rax), %rdx
	subq	$8, %rax
	cmpq	%rdx, %rcx
	jb	.L144
	addq	$8, %r12
	movq	%rcx, (%rsi)
	cmpq	%r12, %rbx
	jne	.L145
.L151:
	popq	%rbx
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	movq	%rbp, %rdi
	movl	$32000, %esi
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	jmp	_ZdlPvm@PLT
	.p2align 4,,10
	.p2align 3
.L146:
	.cfi_restore_state
	movq	%r12, %rsi
	addq	$8, %r12
	movq	%rcx, (%rsi)
	cmpq	%r12, %rbx
	jne	.L145
	jmp	.L151
	.cfi_endproc
.LFE2346:
	.size	_ZN4work12sort_numbersEv, .-_ZN4work12sort_numbersEv
	.section	.text._ZN4work5churnILi100000EEEvi,"axG",@progbits,_ZN4work5churnILi100000EEEvi,comdat
	.p2align 4
	.weak	_ZN4work5churnILi100000EEEvi
	.type	_ZN4work5churnILi100000EEEvi, @function
_ZN4work5churnILi100000EEEvi:
.LFB2656:
	.cfi_startproc
	imull	$1000, %edi, %esi
	testl	%edi, %edi
	jle	.L152
	movabsq	$6364136223846793005, %rdi
	xorl	%edx, %edx
	.p2align 4,,10
	.p2align 3
.L154:
	movq	_ZN4work4sinkE(%rip), %rcx
	addl	$1, %edx
	movq	%rcx, %rax
	shrq	$7, %rax
	xorq	%rcx, %rax
	imulq	%rdi, %rax
	addq	$1, %rax
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpl	%esi, %edx
	jl	.L154
.L152:
	ret
	.cfi_endproc
.LFE2656:
	.size	_ZN4work5churnILi100000EEEvi, .-_ZN4work5churnILi100000EEEvi
	.section	.text._ZN4work5churnILi60000EEEvi,"axG",@progbits,_ZN4work5churnILi60000EEEvi,comdat
	.p2align 4
	.weak	_ZN4work5churnILi60000EEEvi
	.type	_ZN4work5churnILi60000EEEvi, @function
_ZN4work5churnILi60000EEEvi:
.LFB2657:
	.cfi_startproc
	imull	$600, %edi, %esi
	testl	%edi, %edi
	jle	.L156
	movabsq	$6364136223846793005, %rdi
	xorl	%edx, %edx
	.p2align 4,,10
	.p2align 3
.L158:
	movq	_ZN4work4sinkE(%rip), %rcx
	addl	$1, %edx
	movq	%rcx, %rax
	shrq	$7, %rax
	xorq	%rcx, %rax
	imulq	%rdi, %rax
	addq	$1, %rax
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpl	%esi, %edx
	jl	.L158
.L156:
	ret
	.cfi_endproc
.LFE2657:
	.size	_ZN4work5churnILi60000EEEvi, .-_ZN4work5churnILi60000EEEvi
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_:
.LFB3013:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	16(%rdi), %r15
	movq	%rdi, 24(%rsp)
	movq	%rsi, 16(%rsp)
	testq	%r15, %r15
	je	.L187
	movq	16(%rsp), %rax
	movl	$2147483648, %ebp
	movq	(%rax), %rdx
	movq	8(%rax), %r14
	movq	%rdx, 8(%rsp)
	jmp	.L168
	.p2align 4,,10
	.p2align 3
.L166:
	movq	16(%r15), %rax
	movl	$1, %esi
	testq	%rax, %rax
	je	.L188
.L173:
	movq	%rax, %r15
.L168:
	movq	40(%r15), %r12
	movq	32(%r15), %r13
	cmpq	%r12, %r14
	movq	%r12, %rbx
	cmovbe	%r14, %rbx
	testq	%rbx, %rbx
	je	.L163
	movq	8(%rsp), %rdi
	movq	%rbx, %rdx
	movq	%r13, %rsi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L164
.L163:
	movq	%r14, %rax
	subq	%r12, %rax
	cmpq	%rbp, %rax
	jge	.L165
	movabsq	$-2147483649, %rcx
	cmpq	%rcx, %rax
	jle	.L166
.L164:
	testl	%eax, %eax
	js	.L166
.L165:
	movq	24(%r15), %rax
	xorl	%esi, %esi
	testq	%rax, %rax
	jne	.L173
.L188:
	movq	%r15, %rbp
	testb	%sil, %sil
	jne	.L162
.L169:
	testq	%rbx, %rbx
	je	.L171
	movq	8(%rsp), %rsi
	movq	%rbx, %rdx
	movq	%r13, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	je	.L171
.L172:
	xorl	%edx, %edx
	testl	%eax, %eax
	cmovs	%rdx, %r15
	cmovns	%rdx, %rbp
.L170:
	addq	$40, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	movq	%r15, %rax
	popq	%rbx
	.cfi_def_cfa_offset 48
	movq	%rbp, %rdx
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L171:
	.cfi_restore_state
	movq	%r12, %rcx
	subq	%r14, %rcx
	cmpq	$2147483647, %rcx
	jg	.L176
	cmpq	$-2147483648, %rcx
	jl	.L177
	movl	%ecx, %eax
	jmp	.L172
	.p2align 4,,10
	.p2align 3
.L187:
	leaq	8(%rdi), %r15
.L162:
	movq	24(%rsp), %rax
	cmpq	%r15, 24(%rax)
	je	.L175
	movq	%r15, %rdi
	movq	%r15, %rbp
	call	_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base@PLT
	movq	16(%rsp), %rdx
	movq	40(%rax), %r12
	movq	32(%rax), %r13
	movq	%rax, %r15
	movq	8(%rdx), %r14
	movq	(%rdx), %rcx
	movq	%r12, %rbx
	cmpq	%r12, %r14
	movq	%rcx, 8(%rsp)
	cmovbe	%r14, %rbx
	jmp	.L169
	.p2align 4,,10
	.p2align 3
.L175:
	movq	%r15, %rbp
	xorl	%r15d, %r15d
	jmp	.L170
	.p2align 4,,10
	.p2align 3
.L176:
	xorl	%ebp, %ebp
	jmp	.L170
.L177:
	xorl	%r15d, %r15d
	jmp	.L170
	.cfi_endproc
.LFE3013:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_:
.LFB2919:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	leaq	8(%rdi), %rax
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	movq	%rdx, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	movq	%rdi, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	cmpq	%rax, %rsi
	je	.L234
	movq	8(%rdx), %r13
	movq	40(%rsi), %r14
	movq	%rsi, %rbx
	movq	(%rdx), %r15
	movq	32(%rsi), %rcx
	cmpq	%r14, %r13
	movq	%r14, %rdx
	cmovbe	%r13, %rdx
	testq	%rdx, %rdx
	je	.L196
	movq	%rcx, %rsi
	movq	%r15, %rdi
	movq	%rdx, 8(%rsp)
	movq	%rcx, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %rcx
	movq	8(%rsp), %rdx
	testl	%eax, %eax
	jne	.L232
	movq	%r13, %rax
	subq	%r14, %rax
	cmpq	$2147483647, %rax
	jg	.L201
	cmpq	$-2147483648, %rax
	jl	.L199
	testl	%eax, %eax
.L232:
	js	.L199
.L201:
	movq	%r15, %rsi
	movq	%rcx, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L207
.L200:
	movq	%r14, %rax
	subq	%r13, %rax
	cmpq	$2147483647, %rax
	jg	.L208
	cmpq	$-2147483648, %rax
	jl	.L209
.L207:
	testl	%eax, %eax
	js	.L209
.L208:
	movq	%rbx, %rax
	xorl	%edx, %edx
.L223:
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L196:
	.cfi_restore_state
	movq	%r13, %rax
	subq	%r14, %rax
	cmpq	$2147483647, %rax
	jg	.L200
	cmpq	$-2147483648, %rax
	jl	.L199
	testl	%eax, %eax
	jns	.L200
.L199:
	movq	%rbx, %rax
	movq	%rbx, %rdx
	cmpq	%rbx, 24(%rbp)
	je	.L223
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base@PLT
	movq	%r13, %rdx
	movq	40(%rax), %r14
	movq	32(%rax), %rdi
	movq	%rax, %rcx
	cmpq	%r13, %r14
	cmovbe	%r14, %rdx
	testq	%rdx, %rdx
	je	.L203
	movq	%r15, %rsi
	movq	%rax, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %rcx
	testl	%eax, %eax
	jne	.L204
.L203:
	subq	%r13, %r14
	cmpq	$2147483647, %r14
	jg	.L191
	cmpq	$-2147483648, %r14
	jl	.L205
	movl	%r14d, %eax
.L204:
	testl	%eax, %eax
	jns	.L191
.L205:
	xorl	%eax, %eax
	cmpq	$0, 24(%rcx)
	cmovne	%rbx, %rax
	cmove	%rcx, %rbx
	movq	%rbx, %rdx
	jmp	.L223
	.p2align 4,,10
	.p2align 3
.L234:
	cmpq	$0, 40(%rdi)
	je	.L191
	movq	32(%rdi), %rbx
	movq	8(%rdx), %r14
	movq	(%rdx), %rsi
	movq	40(%rbx), %r13
	movq	%r14, %rdx
	movq	32(%rbx), %rdi
	cmpq	%r14, %r13
	cmovbe	%r13, %rdx
	testq	%rdx, %rdx
	je	.L192
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L193
.L192:
	subq	%r14, %r13
	cmpq	$2147483647, %r13
	jg	.L191
	cmpq	$-2147483648, %r13
	jl	.L233
	movl	%r13d, %eax
.L193:
	testl	%eax, %eax
	jns	.L191
.L233:
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	movq	%rbx, %rdx
	xorl	%eax, %eax
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L209:
	.cfi_restore_state
	cmpq	%rbx, 32(%rbp)
	je	.L233
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base@PLT
	movq	%r13, %rdx
	movq	40(%rax), %rcx
	movq	32(%rax), %rsi
	movq	%rax, %r14
	cmpq	%r13, %rcx
	cmovbe	%rcx, %rdx
	testq	%rdx, %rdx
	je	.L211
	movq	%r15, %rdi
	movq	%rcx, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %rcx
	testl	%eax, %eax
	jne	.L212
.L211:
	movq	%r13, %rax
	subq	%rcx, %rax
	cmpq	$2147483647, %rax
	jg	.L191
	cmpq	$-2147483648, %rax
	jl	.L213
.L212:
	testl	%eax, %eax
	js	.L213
.L191:
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	movq	%r12, %rsi
	movq	%rbp, %rdi
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	jmp	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.p2align 4,,10
	.p2align 3
.L213:
	.cfi_restore_state
	xorl	%eax, %eax
	cmpq	$0, 24(%rbx)
	cmovne	%r14, %rbx
	cmovne	%r14, %rax
	movq	%rbx, %rdx
	jmp	.L223
	.cfi_endproc
.LFE2919:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	.section	.text.unlikely,"ax",@progbits
.LCOLDB0:
	.text
.LHOTB0:
	.p2align 4
	.globl	_ZN4work11count_wordsEv
	.type	_ZN4work11count_wordsEv, @function
_ZN4work11count_wordsEv:
.LFB2347:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA2347
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	movl	$2147483648, %ebp
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$136, %rsp
	.cfi_def_cfa_offset 192
	leaq	88(%rsp), %rax
	leaq	64(%rsp), %r12
	movl	$0, 88(%rsp)
	movq	%rax, 8(%rsp)
	movq	%rax, 104(%rsp)
	movq	%rax, 112(%rsp)
	leaq	48(%rsp), %rax
	movq	$0, 96(%rsp)
	movq	$0, 120(%rsp)
	movl	$1500, 36(%rsp)
	movq	%rax, 24(%rsp)
	.p2align 4,,10
	.p2align 3
.L259:
	movq	_ZN4work4sinkE(%rip), %rax
	movq	%rax, %rcx
	shrq	$7, %rcx
	xorq	%rax, %rcx
	movabsq	$6364136223846793005, %rax
	imulq	%rax, %rcx
	movabsq	$2361183241434822607, %rax
	addq	$1, %rcx
	movq	%rcx, %rdx
	movq	%rcx, _ZN4work4sinkE(%rip)
	shrq	$2, %rdx
	mulq	%rdx
	movq	%rdx, %rbx
	shrq	$4, %rbx
	imulq	$500, %rbx, %rax
	subq	%rax, %rcx
	movq	%rcx, %rbx
	cmpq	$9, %rcx
	jbe	.L265
	xorl	%esi, %esi
	cmpq	$99, %rcx
	seta	%sil
	addq	$2, %rsi
.L236:
	movq	24(%rsp), %rdi
	xorl	%edx, %edx
	movq	%r12, 48(%rsp)
.LEHB0:
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructEmc@PLT
.LEHE0:
	movq	56(%rsp), %rdi
	movq	48(%rsp), %rsi
	leal	-1(%rdi), %ecx
	cmpq	$99, %rbx
	jbe	.L237
	movabsq	$2951479051793528259, %rax
	movq	%rbx, %rdx
	shrq	$2, %rdx
	mulq	%rdx
	movq	%rdx, %r8
	andq	$-4, %rdx
	shrq	$2, %r8
	addq	%r8, %rdx
	leaq	(%rdx,%rdx,4), %rax
	salq	$2, %rax
	subq	%rax, %rbx
	leaq	_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits(%rip), %rax
	movq	%rbx, %rdx
	movq	%r8, %rbx
	movzbl	1(%rax,%rdx,2), %r8d
	movzbl	(%rax,%rdx,2), %eax
	movb	%r8b, (%rsi,%rcx)
	leal	-2(%rdi), %ecx
	movb	%al, (%rsi,%rcx)
.L238:
	addl	$48, %ebx
.L239:
	movb	%bl, (%rsi)
	movq	96(%rsp), %rbx
	testq	%rbx, %rbx
	je	.L267
	movq	56(%rsp), %r14
	movq	48(%rsp), %r15
	movq	%r12, 16(%rsp)
	movq	8(%rsp), %r13
	movq	%r14, %r12
	movq	%rbx, %r14
	jmp	.L246
	.p2align 4,,10
	.p2align 3
.L244:
	movq	24(%r14), %r14
	testq	%r14, %r14
	je	.L291
.L246:
	movq	40(%r14), %rbx
	movq	%r12, %rdx
	movq	32(%r14), %rdi
	cmpq	%r12, %rbx
	cmovbe	%rbx, %rdx
	testq	%rdx, %rdx
	je	.L241
	movq	%r15, %rsi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L242
.L241:
	subq	%r12, %rbx
	cmpq	%rbp, %rbx
	jge	.L243
	movabsq	$-2147483649, %rax
	cmpq	%rax, %rbx
	jle	.L244
	movl	%ebx, %eax
.L242:
	testl	%eax, %eax
	js	.L244
.L243:
	movq	%r14, %r13
	movq	16(%r14), %r14
	testq	%r14, %r14
	jne	.L246
.L291:
	movq	8(%rsp), %rax
	movq	%r12, %r14
	movq	16(%rsp), %r12
	cmpq	%rax, %r13
	je	.L240
	movq	40(%r13), %rbx
	movq	%r14, %rdx
	movq	32(%r13), %rsi
	cmpq	%r14, %rbx
	cmovbe	%rbx, %rdx
	testq	%rdx, %rdx
	je	.L247
	movq	%r15, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L248
.L247:
	subq	%rbx, %r14
	cmpq	%rbp, %r14
	jge	.L249
	cmpq	$-2147483648, %r14
	jl	.L240
	movl	%r14d, %eax
.L248:
	testl	%eax, %eax
	jns	.L249
.L240:
	movl	$72, %edi
	movq	%r13, %rbx
.LEHB1:
	call	_Znwm@PLT
.LEHE1:
	leaq	48(%rax), %r15
	movq	%rax, %r13
	leaq	32(%rax), %r10
	movq	56(%rsp), %rcx
	movq	%r15, 32(%rax)
	movq	48(%rsp), %rax
	cmpq	%r12, %rax
	je	.L292
	movq	%rax, 32(%r13)
	movq	64(%rsp), %rax
	movq	%rax, 48(%r13)
.L251:
	movq	%rcx, 40(%r13)
	movq	%rbx, %rsi
	leaq	80(%rsp), %rdi
	movq	%r10, %rdx
	movl	$0, 64(%r13)
	movq	%rcx, 16(%rsp)
	movq	%r12, 48(%rsp)
	movq	$0, 56(%rsp)
	movb	$0, 64(%rsp)
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	movq	%rax, %r14
	movq	%rdx, %rbx
	testq	%rdx, %rdx
	je	.L252
	testq	%rax, %rax
	jne	.L271
	cmpq	%rdx, 8(%rsp)
	movq	16(%rsp), %rcx
	jne	.L293
.L271:
	movl	$1, %edi
.L253:
	movq	8(%rsp), %rcx
	movq	%rbx, %rdx
	movq	%r13, %rsi
	call	_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_@PLT
	addq	$1, 120(%rsp)
.L256:
	movq	48(%rsp), %r15
.L249:
	addl	$1, 64(%r13)
	cmpq	%r12, %r15
	je	.L258
	movq	64(%rsp), %rax
	movq	%r15, %rdi
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L258:
	subl	$1, 36(%rsp)
	jne	.L259
	movq	96(%rsp), %rbx
	testq	%rbx, %rbx
	je	.L235
.L260:
	movq	24(%rbx), %rdi
	movq	%rbx, %rbp
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	movq	32(%rbp), %rdi
	leaq	48(%rbp), %rax
	movq	16(%rbx), %rbx
	cmpq	%rax, %rdi
	je	.L261
	movq	48(%rbp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L261:
	movl	$72, %esi
	movq	%rbp, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	jne	.L260
.L235:
	addq	$136, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L252:
	.cfi_restore_state
	movq	32(%r13), %rdi
	cmpq	%rdi, %r15
	je	.L257
	movq	48(%r13), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L257:
	movq	%r13, %rdi
	movl	$72, %esi
	movq	%r14, %r13
	call	_ZdlPvm@PLT
	jmp	.L256
	.p2align 4,,10
	.p2align 3
.L292:
	movq	%rcx, %rdx
	addq	$1, %rdx
	je	.L251
	movq	%r12, %rsi
	movq	%r15, %rdi
	movq	%rcx, 40(%rsp)
	movq	%r10, 16(%rsp)
	call	memcpy@PLT
	movq	16(%rsp), %r10
	movq	40(%rsp), %rcx
	jmp	.L251
	.p2align 4,,10
	.p2align 3
.L267:
	movq	8(%rsp), %r13
	jmp	.L240
.L293:
	movq	40(%rdx), %r15
	movq	%rcx, %rdx
	cmpq	%rcx, %r15
	cmovbe	%r15, %rdx
	testq	%rdx, %rdx
	je	.L254
	movq	32(%r13), %rdi
	movq	32(%rbx), %rsi
	call	memcmp@PLT
	movq	16(%rsp), %rcx
	testl	%eax, %eax
	movl	%eax, %edi
	jne	.L255
.L254:
	subq	%r15, %rcx
	xorl	%edi, %edi
	cmpq	$2147483647, %rcx
	jg	.L253
	cmpq	$-2147483648, %rcx
	jl	.L271
	movl	%ecx, %edi
.L255:
	shrl	$31, %edi
	jmp	.L253
.L265:
	movl	$1, %esi
	jmp	.L236
.L237:
	cmpq	$9, %rbx
	jbe	.L238
	leaq	_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits(%rip), %rax
	movzbl	1(%rax,%rbx,2), %edx
	movzbl	(%rax,%rbx,2), %ebx
	movb	%dl, 1(%rsi)
	jmp	.L239
.L272:
	movq	%rax, %rbx
	jmp	.L264
.L273:
	movq	%rax, %rbx
	jmp	.L263
	.globl	__gxx_personality_v0
	.section	.gcc_except_table,"a",@progbits
.LLSDA2347:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSE2347-.LLSDACSB2347
.LLSDACSB2347:
	.uleb128 .LEHB0-.LFB2347
	.uleb128 .LEHE0-.LEHB0
	.uleb128 .L272-.LFB2347
	.uleb128 0
	.uleb128 .LEHB1-.LFB2347
	.uleb128 .LEHE1-.LEHB1
	.uleb128 .L273-.LFB2347
	.uleb128 0
.LLSDACSE2347:
	.text
	.cfi_endproc
	.section	.text.unlikely
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDAC2347
	.type	_ZN4work11count_wordsEv.cold, @function
_ZN4work11count_wordsEv.cold:
.LFSB2347:
.L263:
	.cfi_def_cfa_offset 192
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	.cfi_offset 13, -32
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	movq	24(%rsp), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE10_M_disposeEv@PLT
.L264:
	movq	96(%rsp), %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	movq	%rbx, %rdi
.LEHB2:
	call	_Unwind_Resume@PLT
.LEHE2:
	.cfi_endproc
.LFE2347:
	.section	.gcc_except_table
.LLSDAC2347:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSEC2347-.LLSDACSBC2347
.LLSDACSBC2347:
	.uleb128 .LEHB2-.LCOLDB0
	.uleb128 .LEHE2-.LEHB2
	.uleb128 0
	.uleb128 0
.LLSDACSEC2347:
	.section	.text.unlikely
	.text
	.size	_ZN4work11count_wordsEv, .-_ZN4work11count_wordsEv
	.section	.text.unlikely
	.size	_ZN4work11count_wordsEv.cold, .-_ZN4work11count_wordsEv.cold
.LCOLDE0:
	.text
.LHOTE0:
	.section	.text.startup,"ax",@progbits
	.p2align 4
	.globl	main
	.type	main, @function
main:
.LFB2363:
	.cfi_startproc
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	movq	%rsi, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	movl	%edi, %ebp
	movq	8(%rsi), %rdi
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	call	atoi@PLT
	testl	%eax, %eax
	je	.L295
	movl	%eax, %ebx
	.p2align 4,,10
	.p2align 3
.L297:
	movl	$100, %edi
	cmpl	$2, %ebp
	jle	.L296
	movq	16(%r12), %rdi
	call	atoi@PLT
	leal	100(%rax), %edi
.L296:
	call	_ZN4work7plantedEi
	call	_ZN4work12sort_numbersEv
	call	_ZN4work11count_wordsEv
	movl	$100, %edi
	call	_ZN4work5churnILi100000EEEvi
	movl	$100, %edi
	call	_ZN4work5churnILi60000EEEvi
	subl	$1, %ebx
	jne	.L297
.L295:
	popq	%rbx
	.cfi_def_cfa_offset 24
	xorl	%eax, %eax
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE2363:
	.size	main, .-main
	.weak	_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits
	.section	.rodata._ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits,"aG",@progbits,_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits,comdat
	.align 32
	.type	_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits, @gnu_unique_object
	.size	_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits, 201
_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits:
	.string	"00010203040506070809101112131415161718192021222324252627282930313233343536373839404142434445464748495051525354555657585960616263646566676869707172737475767778798081828384858687888990919293949596979899"
	.globl	_ZN4work4sinkE
	.bss
	.align 8
	.type	_ZN4work4sinkE, @object
	.size	_ZN4work4sinkE, 8
_ZN4work4sinkE:
	.zero	8
	.hidden	DW.ref.__gxx_personality_v0
	.weak	DW.ref.__gxx_personality_v0
	.section	.data.rel.local.DW.ref.__gxx_personality_v0,"awG",@progbits,DW.ref.__gxx_personality_v0,comdat
	.align 8
	.type	DW.ref.__gxx_personality_v0, @object
	.size	DW.ref.__gxx_personality_v0, 8
DW.ref.__gxx_personality_v0:
	.quad	__gxx_personality_v0
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits
