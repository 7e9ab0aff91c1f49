	.file	"inlined.cc"
	.text
	.p2align 4
	.type	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElSt4lessIvEEvT_S9_T0_T1_.isra.0, @function
_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElSt4lessIvEEvT_S9_T0_T1_.isra.0:
.LFB4121:
	.cfi_startproc
	movq	%rsi, %rax
	subq	$56, %rsp
	.cfi_def_cfa_offset 64
	subq	%rdi, %rax
	movq	%rbp, 16(%rsp)
	.cfi_offset 6, -48
	movq	%rdi, %rbp
	cmpq	$128, %rax
	jle	.L1
	movq	%r12, 24(%rsp)
	.cfi_offset 12, -40
	movq	%rax, %r12
	movq	%rsi, %rdi
	sarq	$4, %rax
	movq	%r13, 32(%rsp)
	.cfi_offset 13, -32
	movq	%rdx, %r13
	sarq	$3, %r12
	movq	%rbx, 8(%rsp)
	testq	%r13, %r13
	.cfi_offset 3, -56
	je	.L71
.L3:
	movdqu	0(%rbp), %xmm0
	leaq	0(%rbp,%rax,8), %r9
	movq	-8(%rdi), %rsi
	subq	$1, %r13
	movq	(%r9), %rcx
	leaq	8(%rbp), %rax
	movhlps	%xmm0, %xmm2
	movdqa	%xmm0, %xmm1
	movq	%xmm0, %rdx
	movq	%xmm2, %r8
	shufpd	$1, %xmm0, %xmm1
	cmpq	%rcx, %r8
	jnb	.L32
	cmpq	%rsi, %rcx
	jb	.L38
	cmpq	%rsi, %r8
	jb	.L69
.L68:
	movups	%xmm1, 0(%rbp)
.L34:
	movq	%rdi, %rsi
	cmpq	%r8, %rdx
	jnb	.L55
	.p2align 4
	.p2align 3
.L73:
	addq	$8, %rax
	.p2align 4
	.p2align 4
	.p2align 3
.L40:
	movq	%rax, %rcx
	movq	(%rax), %rdx
	addq	$8, %rax
	cmpq	%r8, %rdx
	jb	.L40
	movq	%rcx, %rbx
	movq	-8(%rsi), %rcx
	cmpq	%rcx, %r8
	jnb	.L41
.L74:
	leaq	-16(%rsi), %rax
	.p2align 4
	.p2align 4
	.p2align 3
.L42:
	movq	%rax, %rsi
	movq	(%rax), %rcx
	subq	$8, %rax
	cmpq	%rcx, %r8
	jb	.L42
	cmpq	%rsi, %rbx
	jnb	.L72
.L44:
	movq	%rcx, (%rbx)
	leaq	8(%rbx), %rax
	movq	%rdx, (%rsi)
	movq	0(%rbp), %r8
	movq	8(%rbx), %rdx
	cmpq	%r8, %rdx
	jb	.L73
.L55:
	movq	-8(%rsi), %rcx
	movq	%rax, %rbx
	cmpq	%rcx, %r8
	jb	.L74
	.p2align 4
	.p2align 3
.L41:
	subq	$8, %rsi
	cmpq	%rsi, %rbx
	jb	.L44
	.p2align 4
	.p2align 3
.L72:
	movq	%rdi, %rsi
	movq	%r13, %rdx
	movq	%rbx, %rdi
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElSt4lessIvEEvT_S9_T0_T1_.isra.0
	movq	%rbx, %rax
	subq	%rbp, %rax
	cmpq	$128, %rax
	jle	.L75
	movq	%rax, %r12
	movq	%rbx, %rdi
	sarq	$4, %rax
	sarq	$3, %r12
	testq	%r13, %r13
	jne	.L3
.L71:
	leaq	-1(%r12), %r11
	leaq	-8(%rbp,%rax,8), %rbx
	movq	%r14, 40(%rsp)
	leaq	-1(%rax), %r9
	sarq	%r11
	movq	%r15, 48(%rsp)
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	movq	(%rbx), %r10
	movq	%r9, %r13
	movq	%rbx, %rcx
	cmpq	%r11, %r9
	jge	.L4
.L78:
	movq	%r9, %rsi
	jmp	.L6
	.p2align 6
	.p2align 4,,10
	.p2align 3
.L49:
	movq	%rax, %rsi
.L6:
	leaq	1(%rsi), %rdx
	leaq	(%rdx,%rdx), %r8
	salq	$4, %rdx
	leaq	-1(%r8), %rax
	addq	%rbp, %rdx
	leaq	0(%rbp,%rax,8), %rcx
	movq	(%rdx), %r15
	movq	(%rcx), %r14
	cmpq	%r14, %r15
	cmovnb	%r15, %r14
	cmovnb	%r8, %rax
	cmovnb	%rdx, %rcx
	movq	%r14, 0(%rbp,%rsi,8)
	cmpq	%r11, %rax
	jl	.L49
	testb	$1, %r12b
	jne	.L65
	cmpq	%rax, %r13
	je	.L9
.L65:
	leaq	-1(%rax), %rdx
.L8:
	sarq	%rdx
	cmpq	%rax, %r9
	jl	.L13
	jmp	.L11
	.p2align 6
	.p2align 4,,10
	.p2align 3
.L77:
	movq	%rcx, (%rax)
	leaq	-1(%rdx), %rax
	shrq	$63, %rax
	leaq	-1(%rax,%rdx), %rcx
	movq	%rdx, %rax
	cmpq	%rdx, %r9
	jge	.L76
	movq	%rcx, %rdx
	sarq	%rdx
.L13:
	leaq	0(%rbp,%rdx,8), %rsi
	leaq	0(%rbp,%rax,8), %rax
	movq	(%rsi), %rcx
	cmpq	%r10, %rcx
	jb	.L77
.L12:
	movq	%r10, (%rax)
	testq	%r9, %r9
	je	.L15
.L14:
	subq	$8, %rbx
	subq	$1, %r9
	movq	(%rbx), %r10
	movq	%rbx, %rcx
	cmpq	%r11, %r9
	jl	.L78
.L4:
	testb	$1, %r12b
	jne	.L11
	cmpq	%r13, %r9
	je	.L79
.L11:
	movq	%r10, (%rcx)
	jmp	.L14
	.p2align 4,,10
	.p2align 3
.L32:
	.cfi_restore 14
	.cfi_restore 15
	cmpq	%rsi, %r8
	jb	.L68
	cmpq	%rsi, %rcx
	jnb	.L38
.L69:
	movq	%rsi, 0(%rbp)
	movq	%rdx, -8(%rdi)
	movq	8(%rbp), %rdx
	movq	0(%rbp), %r8
	jmp	.L34
.L38:
	movq	%rcx, 0(%rbp)
	movq	%rdx, (%r9)
	movq	8(%rbp), %rdx
	movq	0(%rbp), %r8
	jmp	.L34
.L83:
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	movq	%rsi, 0(%rbp)
.L64:
	movq	8(%rsp), %rbx
	.cfi_restore 3
	movq	24(%rsp), %r12
	.cfi_restore 12
	movq	32(%rsp), %r13
	.cfi_restore 13
	movq	40(%rsp), %r14
	.cfi_restore 14
	movq	48(%rsp), %r15
	.cfi_restore 15
.L1:
	movq	16(%rsp), %rbp
	addq	$56, %rsp
	.cfi_def_cfa_offset 8
	ret
.L15:
	.cfi_def_cfa_offset 64
	.cfi_offset 3, -56
	.cfi_offset 12, -40
	.cfi_offset 13, -32
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	movq	%rdi, %rax
	subq	%rbp, %rax
	cmpq	$8, %rax
	jle	.L64
	leaq	-8(%rdi), %r8
	leaq	-8(%rax), %rdi
.L31:
	movq	0(%rbp), %rax
	movq	%rdi, %r13
	movq	(%r8), %rsi
	sarq	$3, %r13
	movq	%rax, (%r8)
	cmpq	$16, %rdi
	jle	.L18
	leaq	-1(%r13), %r12
	xorl	%ebx, %ebx
	sarq	%r12
	jmp	.L20
	.p2align 6
	.p2align 4,,10
	.p2align 3
.L52:
	movq	%rax, %rbx
.L20:
	leaq	1(%rbx), %rdx
	leaq	(%rdx,%rdx), %r10
	salq	$4, %rdx
	leaq	-1(%r10), %rax
	addq	%rbp, %rdx
	leaq	0(%rbp,%rax,8), %r9
	movq	(%rdx), %r11
	movq	(%r9), %rcx
	cmpq	%rcx, %r11
	cmovnb	%r11, %rcx
	cmovnb	%r10, %rax
	cmovnb	%rdx, %r9
	movq	%rcx, 0(%rbp,%rbx,8)
	cmpq	%rax, %r12
	jg	.L52
	andl	$1, %r13d
	jne	.L67
	movq	%rdi, %rdx
	sarq	$4, %rdx
	subq	$1, %rdx
	cmpq	%rax, %rdx
	je	.L26
.L67:
	leaq	-1(%rax), %rdx
	shrq	$63, %rdx
	leaq	-1(%rax,%rdx), %rdx
	sarq	%rdx
	testq	%rax, %rax
	jne	.L30
	jmp	.L80
	.p2align 6
	.p2align 4,,10
	.p2align 3
.L82:
	movq	%rcx, (%rax)
	leaq	-1(%rdx), %rax
	shrq	$63, %rax
	leaq	-1(%rax,%rdx), %rcx
	movq	%rdx, %rax
	testq	%rdx, %rdx
	je	.L81
	movq	%rcx, %rdx
	sarq	%rdx
.L30:
	leaq	0(%rbp,%rdx,8), %r9
	leaq	0(%rbp,%rax,8), %rax
	movq	(%r9), %rcx
	cmpq	%rsi, %rcx
	jb	.L82
.L27:
	movq	%rsi, (%rax)
	cmpq	$8, %rdi
	jle	.L64
.L66:
	subq	$8, %r8
	subq	$8, %rdi
	jmp	.L31
.L81:
	movq	%r9, %rax
	jmp	.L27
.L76:
	movq	%rsi, %rax
	jmp	.L12
.L18:
	andl	$1, %r13d
	jne	.L83
	movq	%rbp, %rax
	cmpq	$16, %rdi
	jne	.L27
	movq	%rbp, %r9
	xorl	%eax, %eax
.L26:
	leaq	1(%rax,%rax), %rcx
	movq	0(%rbp,%rcx,8), %rdx
	movq	%rdx, (%r9)
	movq	%rax, %rdx
	movq	%rcx, %rax
	jmp	.L30
.L75:
	.cfi_restore 14
	.cfi_restore 15
	movq	8(%rsp), %rbx
	.cfi_restore 3
	movq	24(%rsp), %r12
	.cfi_restore 12
	movq	32(%rsp), %r13
	.cfi_restore 13
	movq	16(%rsp), %rbp
	addq	$56, %rsp
	.cfi_def_cfa_offset 8
	ret
.L79:
	.cfi_def_cfa_offset 64
	.cfi_offset 3, -56
	.cfi_offset 12, -40
	.cfi_offset 13, -32
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	movq	%r9, %rax
.L9:
	leaq	(%rax,%rax), %rdx
	leaq	1(%rdx), %rax
	leaq	0(%rbp,%rax,8), %rsi
	movq	(%rsi), %r8
	movq	%r8, (%rcx)
	movq	%rsi, %rcx
	jmp	.L8
.L80:
	movq	%rsi, (%r9)
	jmp	.L66
	.cfi_endproc
.LFE4121:
	.size	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElSt4lessIvEEvT_S9_T0_T1_.isra.0, .-_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElSt4lessIvEEvT_S9_T0_T1_.isra.0
	.align 2
	.p2align 4
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0:
.LFB4129:
	.cfi_startproc
	subq	$104, %rsp
	.cfi_def_cfa_offset 112
	movq	%rdi, 32(%rsp)
	testq	%rdi, %rdi
	je	.L84
	movq	%rbx, 56(%rsp)
	.cfi_offset 3, -56
.L111:
	movq	32(%rsp), %rax
	movq	24(%rax), %rax
	movq	%rax, 8(%rsp)
	testq	%rax, %rax
	je	.L86
	movq	%rbp, 64(%rsp)
	movq	%r12, 72(%rsp)
	movq	%r13, 80(%rsp)
	movq	%r14, 88(%rsp)
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	.cfi_offset 13, -32
	.cfi_offset 14, -24
.L109:
	movq	8(%rsp), %rax
	movq	24(%rax), %rax
	movq	%rax, 16(%rsp)
	testq	%rax, %rax
	je	.L87
.L107:
	movq	16(%rsp), %rax
	movq	24(%rax), %rax
	movq	%rax, 24(%rsp)
	testq	%rax, %rax
	je	.L88
.L105:
	movq	24(%rsp), %rax
	movq	24(%rax), %r14
	testq	%r14, %r14
	je	.L89
.L103:
	movq	24(%r14), %r13
	testq	%r13, %r13
	je	.L90
.L101:
	movq	24(%r13), %r12
	testq	%r12, %r12
	je	.L91
.L99:
	movq	24(%r12), %rbx
	testq	%rbx, %rbx
	je	.L92
.L97:
	movq	24(%rbx), %rbp
	testq	%rbp, %rbp
	je	.L93
	movq	%r15, 96(%rsp)
	.cfi_offset 15, -16
.L95:
	movq	24(%rbp), %rdi
	movq	%rbp, %r15
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	movq	32(%r15), %rdi
	leaq	48(%r15), %rdx
	movq	16(%rbp), %rbp
	cmpq	%rdx, %rdi
	je	.L94
	movq	48(%r15), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L94:
	movl	$72, %esi
	movq	%r15, %rdi
	call	_ZdlPvm@PLT
	testq	%rbp, %rbp
	jne	.L95
	movq	96(%rsp), %r15
	.cfi_restore 15
.L93:
	movq	32(%rbx), %rdi
	leaq	48(%rbx), %rax
	movq	16(%rbx), %rbp
	cmpq	%rax, %rdi
	je	.L96
	movq	48(%rbx), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L96:
	movl	$72, %esi
	movq	%rbx, %rdi
	call	_ZdlPvm@PLT
	testq	%rbp, %rbp
	je	.L92
	movq	%rbp, %rbx
	jmp	.L97
	.p2align 4,,10
	.p2align 3
.L92:
	movq	32(%r12), %rdi
	leaq	48(%r12), %rax
	movq	16(%r12), %rbx
	cmpq	%rax, %rdi
	je	.L98
	movq	48(%r12), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L98:
	movl	$72, %esi
	movq	%r12, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L91
	movq	%rbx, %r12
	jmp	.L99
	.p2align 4,,10
	.p2align 3
.L91:
	movq	32(%r13), %rdi
	leaq	48(%r13), %rax
	movq	16(%r13), %rbx
	cmpq	%rax, %rdi
	je	.L100
	movq	48(%r13), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L100:
	movl	$72, %esi
	movq	%r13, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L90
	movq	%rbx, %r13
	jmp	.L101
.L90:
	movq	32(%r14), %rdi
	leaq	48(%r14), %rax
	movq	16(%r14), %rbx
	cmpq	%rax, %rdi
	je	.L102
	movq	48(%r14), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L102:
	movl	$72, %esi
	movq	%r14, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L89
	movq	%rbx, %r14
	jmp	.L103
.L89:
	movq	24(%rsp), %rcx
	movq	32(%rcx), %rdi
	leaq	48(%rcx), %rax
	movq	16(%rcx), %rbx
	cmpq	%rax, %rdi
	je	.L104
	movq	48(%rcx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, 40(%rsp)
	call	_ZdlPvm@PLT
.L104:
	movq	24(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L88
	movq	%rbx, 24(%rsp)
	jmp	.L105
.L88:
	movq	16(%rsp), %rdx
	movq	32(%rdx), %rdi
	leaq	48(%rdx), %rax
	movq	16(%rdx), %rbx
	cmpq	%rax, %rdi
	je	.L106
	movq	48(%rdx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, 24(%rsp)
	call	_ZdlPvm@PLT
.L106:
	movq	16(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L87
	movq	%rbx, 16(%rsp)
	jmp	.L107
.L87:
	movq	8(%rsp), %rcx
	movq	32(%rcx), %rdi
	leaq	48(%rcx), %rax
	movq	16(%rcx), %rbx
	cmpq	%rax, %rdi
	je	.L108
	movq	48(%rcx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, 16(%rsp)
	call	_ZdlPvm@PLT
.L108:
	movq	8(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L151
	movq	%rbx, 8(%rsp)
	jmp	.L109
.L151:
	movq	64(%rsp), %rbp
	.cfi_restore 6
	movq	72(%rsp), %r12
	.cfi_restore 12
	movq	80(%rsp), %r13
	.cfi_restore 13
	movq	88(%rsp), %r14
	.cfi_restore 14
.L86:
	movq	32(%rsp), %rdx
	movq	32(%rdx), %rdi
	leaq	48(%rdx), %rax
	movq	16(%rdx), %rbx
	cmpq	%rax, %rdi
	je	.L110
	movq	48(%rdx), %rax
	leaq	1(%rax), %rsi
	movq	%rax, 8(%rsp)
	call	_ZdlPvm@PLT
.L110:
	movq	32(%rsp), %rdi
	movl	$72, %esi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L152
	movq	%rbx, 32(%rsp)
	jmp	.L111
.L152:
	movq	56(%rsp), %rbx
	.cfi_restore 3
.L84:
	addq	$104, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE4129:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	.p2align 4
	.globl	_ZN4work7plantedEi
	.type	_ZN4work7plantedEi, @function
_ZN4work7plantedEi:
.LFB3217:
	.cfi_startproc
	testl	%edi, %edi
	jle	.L153
	imull	$1000, %edi, %edi
	xorl	%edx, %edx
	.p2align 6
	.p2align 4
	.p2align 3
.L155:
	movq	_ZN4work4sinkE(%rip), %rax
	imulq	_ZN4work4sinkE(%rip), %rax
	imulq	_ZN4work4sinkE(%rip), %rax
	addq	%rdx, %rax
	addq	$1, %rdx
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpl	%edx, %edi
	jg	.L155
.L153:
	ret
	.cfi_endproc
.LFE3217:
	.size	_ZN4work7plantedEi, .-_ZN4work7plantedEi
	.p2align 4
	.globl	_ZN4work12sort_numbersEv
	.type	_ZN4work12sort_numbersEv, @function
_ZN4work12sort_numbersEv:
.LFB3218:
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
	leaq	8(%rax), %r12
	movq	%rax, %rbx
	leaq	32000(%rax), %rbp
	movq	%r12, %rdi
	call	memset@PLT
	movq	%rbx, %rdx
	movabsq	$6364136223846793005, %rsi
	.p2align 6
	.p2align 4
	.p2align 3
.L158:
	movq	_ZN4work4sinkE(%rip), %rcx
	addq	$8, %rdx
	movq	%rcx, %rax
	shrq	$7, %rax
	xorq	%rcx, %rax
	imulq	%rsi, %rax
	addq	$1, %rax
	movq	%rax, -8(%rdx)
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpq	%rbp, %rdx
	jne	.L158
	movq	%rbp, %rsi
	movq	%rbx, %rdi
	movl	$22, %edx
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElSt4lessIvEEvT_S9_T0_T1_.isra.0
	leaq	128(%rbx), %rdi
	movl	$8, %esi
	jmp	.L168
	.p2align 4,,10
	.p2align 3
.L180:
	movl	$8, %eax
	subq	%rsi, %rax
	addq	%r12, %rax
	cmpq	$8, %rsi
	je	.L160
	cmpl	$32, %esi
	ja	.L162
	movl	%esi, %edx
	movdqu	(%rbx), %xmm1
	movdqu	-16(%rbx,%rdx), %xmm0
	movups	%xmm1, (%rax)
	movups	%xmm0, -16(%rax,%rdx)
.L164:
	addq	$8, %r12
	movq	%rcx, (%rbx)
	addq	$8, %rsi
	cmpq	%r12, %rdi
	je	.L171
.L168:
	movq	(%r12), %rcx
	movq	(%rbx), %rdx
	cmpq	%rdx, %rcx
	jb	.L180
	movq	-8(%r12), %rdx
	cmpq	%rdx, %rcx
	jnb	.L172
	leaq	-8(%r12), %rax
	.p2align 5
	.p2align 4
	.p2align 3
.L167:
	movq	%rdx, 8(%rax)
	movq	%rax, %r8
	movq	-8(%rax), %rdx
	subq	$8, %rax
	cmpq	%rdx, %rcx
	jb	.L167
	movq	%rcx, (%r8)
.L183:
	addq	$8, %r12
	addq	$8, %rsi
	cmpq	%r12, %rdi
	jne	.L168
	.p2align 4
	.p2align 3
.L171:
	movq	(%rdi), %rcx
	movq	-8(%rdi), %rdx
	cmpq	%rdx, %rcx
	jnb	.L173
	leaq	-8(%rdi), %rax
	.p2align 5
	.p2align 4
	.p2align 3
.L170:
	movq	%rdx, 8(%rax)
	movq	%rax, %rsi
	movq	-8(%rax), %rdx
	subq	$8, %rax
	cmpq	%rdx, %rcx
	jb	.L170
	addq	$8, %rdi
	movq	%rcx, (%rsi)
	cmpq	%rdi, %rbp
	jne	.L171
.L182:
	movq	%rbx, %rdi
	movl	$32000, %esi
	popq	%rbx
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	jmp	_ZdlPvm@PLT
	.p2align 4,,10
	.p2align 3
.L162:
	.cfi_restore_state
	cmpl	$64, %esi
	ja	.L181
	movl	%esi, %edx
	movdqu	(%rbx), %xmm3
	movdqu	16(%rbx), %xmm2
	leaq	(%rbx,%rdx), %r8
	movdqu	-16(%r8), %xmm1
	movdqu	-32(%r8), %xmm0
	movups	%xmm3, (%rax)
	movups	%xmm2, 16(%rax)
	movups	%xmm1, -16(%rax,%rdx)
	movups	%xmm0, -32(%rax,%rdx)
	jmp	.L164
	.p2align 4,,10
	.p2align 3
.L181:
	movl	%esi, %r8d
	movdqu	(%rbx), %xmm7
	movdqu	16(%rbx), %xmm6
	leaq	(%rbx,%r8), %rdx
	movdqu	32(%rbx), %xmm5
	movdqu	48(%rbx), %xmm4
	movdqu	-16(%rdx), %xmm3
	movdqu	-32(%rdx), %xmm2
	movdqu	-48(%rdx), %xmm1
	movdqu	-64(%rdx), %xmm0
	movups	%xmm7, (%rax)
	movups	%xmm6, 16(%rax)
	movups	%xmm5, 32(%rax)
	movups	%xmm4, 48(%rax)
	movups	%xmm3, -16(%rax,%r8)
	movups	%xmm2, -32(%rax,%r8)
	movups	%xmm1, -48(%rax,%r8)
	movups	%xmm0, -64(%rax,%r8)
	jmp	.L164
	.p2align 4,,10
	.p2align 3
.L173:
	movq	%rdi, %rsi
	addq	$8, %rdi
	movq	%rcx, (%rsi)
	cmpq	%rdi, %rbp
	jne	.L171
	jmp	.L182
.L172:
	movq	%r12, %r8
	movq	%rcx, (%r8)
	jmp	.L183
.L160:
	movq	%rdx, (%rax)
	jmp	.L164
	.cfi_endproc
.LFE3218:
	.size	_ZN4work12sort_numbersEv, .-_ZN4work12sort_numbersEv
	.section	.text._ZN4work5churnILi100000EEEvi,"axG",@progbits,_ZN4work5churnILi100000EEEvi,comdat
	.p2align 4
	.weak	_ZN4work5churnILi100000EEEvi
	.type	_ZN4work5churnILi100000EEEvi, @function
_ZN4work5churnILi100000EEEvi:
.LFB3571:
	.cfi_startproc
	testl	%edi, %edi
	jle	.L184
	imull	$1000, %edi, %edi
	xorl	%edx, %edx
	movabsq	$6364136223846793005, %rsi
	.p2align 6
	.p2align 4
	.p2align 3
.L186:
	movq	_ZN4work4sinkE(%rip), %rcx
	addl	$1, %edx
	movq	%rcx, %rax
	shrq	$7, %rax
	xorq	%rcx, %rax
	imulq	%rsi, %rax
	addq	$1, %rax
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpl	%edi, %edx
	jl	.L186
.L184:
	ret
	.cfi_endproc
.LFE3571:
	.size	_ZN4work5churnILi100000EEEvi, .-_ZN4work5churnILi100000EEEvi
	.section	.text._ZN4work5churnILi60000EEEvi,"axG",@progbits,_ZN4work5churnILi60000EEEvi,comdat
	.p2align 4
	.weak	_ZN4work5churnILi60000EEEvi
	.type	_ZN4work5churnILi60000EEEvi, @function
_ZN4work5churnILi60000EEEvi:
.LFB3572:
	.cfi_startproc
	testl	%edi, %edi
	jle	.L188
	imull	$600, %edi, %edi
	xorl	%edx, %edx
	movabsq	$6364136223846793005, %rsi
	.p2align 6
	.p2align 4
	.p2align 3
.L190:
	movq	_ZN4work4sinkE(%rip), %rcx
	addl	$1, %edx
	movq	%rcx, %rax
	shrq	$7, %rax
	xorq	%rcx, %rax
	imulq	%rsi, %rax
	addq	$1, %rax
	movq	%rax, _ZN4work4sinkE(%rip)
	cmpl	%edi, %edx
	jl	.L190
.L188:
	ret
	.cfi_endproc
.LFE3572:
	.size	_ZN4work5churnILi60000EEEvi, .-_ZN4work5churnILi60000EEEvi
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_:
.LFB3965:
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
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	movq	16(%rdi), %r15
	movq	%rdi, 8(%rsp)
	movq	%rsi, (%rsp)
	testq	%r15, %r15
	je	.L220
	movq	(%rsp), %rax
	movq	32(%r15), %r13
	movq	40(%r15), %rbx
	movq	(%rax), %rbp
	movq	8(%rax), %r14
	jmp	.L201
	.p2align 4,,10
	.p2align 3
.L221:
	movq	%r12, %rdx
	movq	%r13, %rsi
	movq	%rbp, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	je	.L195
	testl	%eax, %eax
	js	.L198
.L197:
	movq	24(%r15), %rdx
	xorl	%esi, %esi
	testq	%rdx, %rdx
	je	.L200
.L222:
	movq	32(%rdx), %r13
	movq	40(%rdx), %rbx
	movq	%rdx, %r15
.L201:
	cmpq	%rbx, %r14
	movq	%rbx, %r12
	cmovbe	%r14, %r12
	testq	%r12, %r12
	jne	.L221
.L195:
	movq	%r14, %rdx
	subq	%rbx, %rdx
	cmpq	$2147483647, %rdx
	jg	.L197
	cmpq	$-2147483648, %rdx
	jl	.L198
	movl	%edx, %eax
	testl	%edx, %edx
	je	.L197
	testl	%eax, %eax
	jns	.L197
.L198:
	movq	16(%r15), %rdx
	movl	$1, %esi
	testq	%rdx, %rdx
	jne	.L222
.L200:
	movq	%r15, %r9
	testb	%sil, %sil
	jne	.L194
.L202:
	testq	%r12, %r12
	je	.L204
	movq	%r12, %rdx
	movq	%rbp, %rsi
	movq	%r13, %rdi
	movq	%r9, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %r9
	testl	%eax, %eax
	jne	.L205
.L204:
	subq	%r14, %rbx
	cmpq	$2147483647, %rbx
	jg	.L207
	cmpq	$-2147483648, %rbx
	jl	.L210
	movl	%ebx, %eax
	testl	%ebx, %ebx
	jne	.L205
.L207:
	xorl	%r9d, %r9d
.L203:
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	movq	%r15, %rax
	movq	%r9, %rdx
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
.L220:
	.cfi_restore_state
	leaq	8(%rdi), %r15
.L194:
	movq	8(%rsp), %rax
	cmpq	%r15, 24(%rax)
	je	.L209
	movq	%r15, %rdi
	call	_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base@PLT
	movq	(%rsp), %rcx
	movq	%r15, %r9
	movq	40(%rax), %rbx
	movq	32(%rax), %r13
	movq	%rax, %r15
	movq	8(%rcx), %r14
	movq	(%rcx), %rbp
	cmpq	%r14, %rbx
	movq	%r14, %r12
	cmovbe	%rbx, %r12
	jmp	.L202
	.p2align 4,,10
	.p2align 3
.L205:
	xorl	%edx, %edx
	testl	%eax, %eax
	cmovns	%rdx, %r9
	cmovs	%rdx, %r15
	jmp	.L203
	.p2align 4,,10
	.p2align 3
.L209:
	movq	%r15, %r9
	xorl	%r15d, %r15d
	jmp	.L203
.L210:
	xorl	%r15d, %r15d
	jmp	.L203
	.cfi_endproc
.LFE3965:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_:
.LFB3844:
	.cfi_startproc
	subq	$72, %rsp
	.cfi_def_cfa_offset 80
	leaq	8(%rdi), %rax
	movq	%r13, 48(%rsp)
	.cfi_offset 13, -32
	movq	%rdi, %r13
	movq	%r14, 56(%rsp)
	.cfi_offset 14, -24
	movq	%rdx, %r14
	cmpq	%rax, %rsi
	je	.L272
	movq	%rbp, 32(%rsp)
	.cfi_offset 6, -48
	movq	40(%rsi), %rbp
	movq	%r12, 40(%rsp)
	.cfi_offset 12, -40
	movq	8(%rdx), %r12
	movq	%r15, 64(%rsp)
	.cfi_offset 15, -16
	movq	(%rdx), %r15
	movq	%rbp, %rdx
	cmpq	%rbp, %r12
	movq	%rbx, 24(%rsp)
	.cfi_offset 3, -56
	movq	%rsi, %rbx
	cmovbe	%r12, %rdx
	testq	%rdx, %rdx
	je	.L273
	movq	32(%rsi), %rcx
	movq	%r15, %rdi
	movq	%rdx, 8(%rsp)
	movq	%rcx, %rsi
	movq	%rcx, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %rcx
	movq	8(%rsp), %rdx
	testl	%eax, %eax
	je	.L274
.L234:
	testl	%eax, %eax
	jns	.L235
.L232:
	cmpq	%rbx, 24(%r13)
	je	.L275
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base@PLT
	movq	%r12, %rdx
	movq	40(%rax), %rbp
	movq	%rax, %rcx
	cmpq	%r12, %rbp
	cmovbe	%rbp, %rdx
	testq	%rdx, %rdx
	je	.L237
	movq	32(%rax), %rdi
	movq	%r15, %rsi
	movq	%rax, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %rcx
	testl	%eax, %eax
	je	.L237
.L238:
	testl	%eax, %eax
	jns	.L269
.L239:
	movq	%rbx, %rax
	movq	%rbx, %rdx
	cmpq	$0, 24(%rcx)
	je	.L276
.L270:
	movq	64(%rsp), %r15
	.cfi_remember_state
	.cfi_restore 15
	jmp	.L258
	.p2align 4,,10
	.p2align 3
.L273:
	.cfi_restore_state
	movq	%r12, %rax
	subq	%rbp, %rax
	cmpq	$2147483647, %rax
	jg	.L231
	cmpq	$-2147483648, %rax
	jl	.L232
	testl	%eax, %eax
	je	.L231
	js	.L232
	.p2align 4
	.p2align 3
.L231:
	subq	%r12, %rbp
	cmpq	$2147483647, %rbp
	jg	.L242
	cmpq	$-2147483648, %rbp
	jl	.L243
	movl	%ebp, %eax
	testl	%ebp, %ebp
	jne	.L241
.L242:
	movq	64(%rsp), %r15
	.cfi_restore 15
	movq	%rbx, %rax
	xorl	%edx, %edx
.L258:
	movq	24(%rsp), %rbx
	.cfi_restore 3
	movq	32(%rsp), %rbp
	.cfi_restore 6
	movq	40(%rsp), %r12
	.cfi_restore 12
	movq	48(%rsp), %r13
	movq	56(%rsp), %r14
	addq	$72, %rsp
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L274:
	.cfi_def_cfa_offset 80
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	.cfi_offset 15, -16
	movq	%r12, %rsi
	subq	%rbp, %rsi
	cmpq	$2147483647, %rsi
	jg	.L235
	cmpq	$-2147483648, %rsi
	jl	.L232
	movl	%esi, %eax
	testl	%esi, %esi
	jne	.L234
.L235:
	movq	%r15, %rsi
	movq	%rcx, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	je	.L231
.L241:
	testl	%eax, %eax
	jns	.L242
.L243:
	cmpq	%rbx, 32(%r13)
	je	.L271
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base@PLT
	movq	%r12, %rdx
	movq	40(%rax), %rcx
	movq	%rax, %rbp
	cmpq	%r12, %rcx
	cmovbe	%rcx, %rdx
	testq	%rdx, %rdx
	je	.L245
	movq	32(%rax), %rsi
	movq	%r15, %rdi
	movq	%rcx, (%rsp)
	call	memcmp@PLT
	movq	(%rsp), %rcx
	testl	%eax, %eax
	jne	.L246
.L245:
	subq	%rcx, %r12
	cmpq	$2147483647, %r12
	jg	.L269
	cmpq	$-2147483648, %r12
	jl	.L247
	movl	%r12d, %eax
	testl	%r12d, %r12d
	je	.L269
.L246:
	testl	%eax, %eax
	jns	.L269
.L247:
	movq	%rbp, %rax
	movq	%rbp, %rdx
	cmpq	$0, 24(%rbx)
	jne	.L270
.L271:
	movq	64(%rsp), %r15
	.cfi_restore 15
	xorl	%eax, %eax
	movq	%rbx, %rdx
	jmp	.L258
	.p2align 4,,10
	.p2align 3
.L272:
	.cfi_restore 3
	.cfi_restore 6
	.cfi_restore 12
	cmpq	$0, 40(%rdi)
	je	.L225
	movq	%r12, 40(%rsp)
	.cfi_offset 12, -40
	movq	32(%rdi), %r12
	movq	%rbx, 24(%rsp)
	movq	%rbp, 32(%rsp)
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	movq	40(%r12), %rbx
	movq	8(%rdx), %rbp
	cmpq	%rbp, %rbx
	movq	%rbp, %rdx
	cmovbe	%rbx, %rdx
	testq	%rdx, %rdx
	je	.L226
	movq	(%r14), %rsi
	movq	32(%r12), %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L227
.L226:
	subq	%rbp, %rbx
	cmpq	$2147483647, %rbx
	jg	.L262
	cmpq	$-2147483648, %rbx
	jl	.L228
	movl	%ebx, %eax
	testl	%ebx, %ebx
	jne	.L227
.L262:
	movq	24(%rsp), %rbx
	.cfi_restore 3
	movq	32(%rsp), %rbp
	.cfi_restore 6
	movq	40(%rsp), %r12
	.cfi_restore 12
.L225:
	movq	%r14, %rsi
	movq	%r13, %rdi
	movq	56(%rsp), %r14
	movq	48(%rsp), %r13
	addq	$72, %rsp
	.cfi_def_cfa_offset 8
	jmp	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.p2align 4,,10
	.p2align 3
.L237:
	.cfi_def_cfa_offset 80
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	.cfi_offset 15, -16
	subq	%r12, %rbp
	cmpq	$2147483647, %rbp
	jg	.L269
	cmpq	$-2147483648, %rbp
	jl	.L239
	movl	%ebp, %eax
	testl	%ebp, %ebp
	jne	.L238
.L269:
	movq	24(%rsp), %rbx
	.cfi_restore 3
	movq	32(%rsp), %rbp
	.cfi_restore 6
	movq	40(%rsp), %r12
	.cfi_restore 12
	movq	64(%rsp), %r15
	.cfi_restore 15
	jmp	.L225
	.p2align 4,,10
	.p2align 3
.L227:
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	testl	%eax, %eax
	jns	.L262
.L228:
	xorl	%eax, %eax
	movq	%r12, %rdx
	jmp	.L258
	.p2align 4,,10
	.p2align 3
.L275:
	.cfi_offset 15, -16
	movq	64(%rsp), %r15
	.cfi_remember_state
	.cfi_restore 15
	movq	%rbx, %rax
	movq	%rbx, %rdx
	jmp	.L258
	.p2align 4,,10
	.p2align 3
.L276:
	.cfi_restore_state
	movq	64(%rsp), %r15
	.cfi_restore 15
	xorl	%eax, %eax
	movq	%rcx, %rdx
	jmp	.L258
	.cfi_endproc
.LFE3844:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	.section	.text.unlikely,"ax",@progbits
.LCOLDB13:
	.text
.LHOTB13:
	.p2align 4
	.globl	_ZN4work11count_wordsEv
	.type	_ZN4work11count_wordsEv, @function
_ZN4work11count_wordsEv:
.LFB3234:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA3234
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pxor	%xmm0, %xmm0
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
	subq	$312, %rsp
	.cfi_def_cfa_offset 368
	leaq	56(%rsp), %rax
	movl	$0, 56(%rsp)
	leaq	32(%rsp), %r12
	movq	%rax, (%rsp)
	movhps	(%rsp), %xmm0
	movq	%rax, 80(%rsp)
	movq	$0, 88(%rsp)
	movl	$1500, (%rsp)
	movaps	%xmm0, 64(%rsp)
	.p2align 4
	.p2align 3
.L308:
	movq	_ZN4work4sinkE(%rip), %rdx
	movq	%r12, 16(%rsp)
	movabsq	$6364136223846793005, %rbx
	movl	$1, %r13d
	movq	%rdx, %rax
	shrq	$7, %rax
	xorq	%rdx, %rax
	imulq	%rbx, %rax
	addq	$1, %rax
	movq	%rax, _ZN4work4sinkE(%rip)
	movq	_ZN4work4sinkE(%rip), %rsi
	movabsq	$2361183241434822607, %rax
	movq	%rsi, %rdx
	shrq	$2, %rdx
	mulq	%rdx
	movq	%rdx, %rcx
	shrq	$4, %rcx
	imulq	$500, %rcx, %rax
	subq	%rax, %rsi
	movq	%rsi, %rcx
	cmpq	$9, %rsi
	jbe	.L279
	cmpq	$99, %rsi
	jbe	.L280
	movdqa	.LC0(%rip), %xmm0
	movq	%rsi, %rdx
	movabsq	$2951479051793528259, %rax
	movdqa	.LC12(%rip), %xmm1
	shrq	$2, %rdx
	movl	$3, %r13d
	movaps	%xmm0, 112(%rsp)
	movdqa	.LC1(%rip), %xmm0
	mulq	%rdx
	movq	%rcx, %rax
	movaps	%xmm1, 96(%rsp)
	movaps	%xmm0, 128(%rsp)
	movdqa	.LC2(%rip), %xmm0
	shrq	$2, %rdx
	movaps	%xmm0, 144(%rsp)
	imulq	$100, %rdx, %rsi
	movq	%rdx, %rcx
	movdqa	.LC3(%rip), %xmm0
	movaps	%xmm0, 160(%rsp)
	movdqa	.LC4(%rip), %xmm0
	subq	%rsi, %rax
	movaps	%xmm0, 176(%rsp)
	movdqa	.LC5(%rip), %xmm0
	movaps	%xmm0, 192(%rsp)
	movdqa	.LC6(%rip), %xmm0
	movaps	%xmm0, 208(%rsp)
	movdqa	.LC7(%rip), %xmm0
	movaps	%xmm0, 224(%rsp)
	movdqa	.LC8(%rip), %xmm0
	movaps	%xmm0, 240(%rsp)
	movdqa	.LC9(%rip), %xmm0
	movaps	%xmm0, 256(%rsp)
	movdqa	.LC10(%rip), %xmm0
	movaps	%xmm0, 272(%rsp)
	movdqa	.LC11(%rip), %xmm0
	movups	%xmm0, 281(%rsp)
	movzbl	97(%rsp,%rax,2), %edx
	movzbl	96(%rsp,%rax,2), %eax
	movb	%dl, 34(%rsp)
	movb	%al, 33(%rsp)
.L279:
	addl	$48, %ecx
.L281:
	movq	16(%rsp), %rax
	movb	%cl, 32(%rsp)
	leaq	56(%rsp), %rbx
	movb	$0, (%rax,%r13)
	movq	64(%rsp), %r15
	movq	%r13, 24(%rsp)
	movq	16(%rsp), %rbp
	testq	%r15, %r15
	jne	.L288
	jmp	.L283
	.p2align 4,,10
	.p2align 3
.L330:
	movq	32(%r15), %rdi
	movq	%rbp, %rsi
	call	memcmp@PLT
	testl	%eax, %eax
	je	.L284
	testl	%eax, %eax
	js	.L328
.L286:
	movq	%r15, %rbx
	movq	16(%r15), %r15
	testq	%r15, %r15
	je	.L329
.L288:
	movq	40(%r15), %r14
	movq	%r13, %rdx
	cmpq	%r13, %r14
	cmovbe	%r14, %rdx
	testq	%rdx, %rdx
	jne	.L330
.L284:
	movq	%r14, %rcx
	subq	%r13, %rcx
	cmpq	$2147483647, %rcx
	jg	.L286
	movl	%ecx, %eax
	testl	%ecx, %ecx
	je	.L286
	testl	%eax, %eax
	jns	.L286
.L328:
	movq	24(%r15), %r15
	testq	%r15, %r15
	jne	.L288
.L329:
	leaq	56(%rsp), %rax
	cmpq	%rax, %rbx
	je	.L283
	movq	40(%rbx), %r15
	cmpq	%r15, %r13
	movq	%r15, %rdx
	cmovbe	%r13, %rdx
	testq	%rdx, %rdx
	je	.L290
	movq	32(%rbx), %rsi
	movq	%rbp, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	je	.L290
	testl	%eax, %eax
	js	.L283
	.p2align 4
	.p2align 3
.L294:
	addl	$1, 64(%rbx)
	cmpq	%r12, %rbp
	je	.L307
	movq	32(%rsp), %rax
	movq	%rbp, %rdi
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L307:
	subl	$1, (%rsp)
	jne	.L308
	movq	64(%rsp), %rbx
	testq	%rbx, %rbx
	je	.L277
.L311:
	movq	24(%rbx), %rdi
	movq	%rbx, %rbp
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	movq	32(%rbp), %rdi
	leaq	48(%rbp), %rax
	movq	16(%rbx), %rbx
	cmpq	%rax, %rdi
	je	.L310
	movq	48(%rbp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L310:
	movl	$72, %esi
	movq	%rbp, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	jne	.L311
.L277:
	addq	$312, %rsp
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
.L290:
	.cfi_restore_state
	movq	%r13, %rdx
	subq	%r15, %rdx
	cmpq	$-2147483648, %rdx
	jl	.L283
	movl	%edx, %eax
	testl	%edx, %edx
	je	.L294
	testl	%eax, %eax
	jns	.L294
	.p2align 4
	.p2align 3
.L283:
	movl	$72, %edi
.LEHB0:
	call	_Znwm@PLT
.LEHE0:
	leaq	48(%rax), %r10
	movq	%rax, %r15
	movq	%r10, 32(%rax)
	cmpq	%r12, %rbp
	je	.L295
	movq	%rbp, 32(%rax)
	movq	32(%rsp), %rax
	movq	%rax, 48(%r15)
.L296:
	movq	%r13, 40(%r15)
	movq	%rbx, %rsi
	leaq	32(%r15), %rdx
	leaq	48(%rsp), %rdi
	movl	$0, 64(%r15)
	movq	%r10, 8(%rsp)
	movq	%r12, 16(%rsp)
	movb	$0, 32(%rsp)
	movq	$0, 24(%rsp)
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	movq	%rdx, %r8
	movq	%rax, %rbx
	testq	%rdx, %rdx
	je	.L299
	testq	%rax, %rax
	leaq	56(%rsp), %rax
	setne	%bpl
	cmpq	%rax, %rdx
	sete	%al
	orb	%al, %bpl
	je	.L331
.L304:
	movzbl	%bpl, %edi
	leaq	56(%rsp), %rcx
	movq	%r8, %rdx
	movq	%r15, %rsi
	call	_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_@PLT
	addq	$1, 88(%rsp)
	movq	%r15, %rbx
.L305:
	movq	16(%rsp), %rbp
	jmp	.L294
.L280:
	movdqa	.LC0(%rip), %xmm0
	movdqa	.LC12(%rip), %xmm2
	movl	$2, %r13d
	movaps	%xmm0, 112(%rsp)
	movdqa	.LC1(%rip), %xmm0
	movaps	%xmm2, 96(%rsp)
	movaps	%xmm0, 128(%rsp)
	movdqa	.LC2(%rip), %xmm0
	movaps	%xmm0, 144(%rsp)
	movdqa	.LC3(%rip), %xmm0
	movaps	%xmm0, 160(%rsp)
	movdqa	.LC4(%rip), %xmm0
	movaps	%xmm0, 176(%rsp)
	movdqa	.LC5(%rip), %xmm0
	movaps	%xmm0, 192(%rsp)
	movdqa	.LC6(%rip), %xmm0
	movaps	%xmm0, 208(%rsp)
	movdqa	.LC7(%rip), %xmm0
	movaps	%xmm0, 224(%rsp)
	movdqa	.LC8(%rip), %xmm0
	movaps	%xmm0, 240(%rsp)
	movdqa	.LC9(%rip), %xmm0
	movaps	%xmm0, 256(%rsp)
	movdqa	.LC10(%rip), %xmm0
	movaps	%xmm0, 272(%rsp)
	movdqa	.LC11(%rip), %xmm0
	movups	%xmm0, 281(%rsp)
	movzbl	97(%rsp,%rsi,2), %eax
	movzbl	96(%rsp,%rsi,2), %ecx
	movb	%al, 33(%rsp)
	jmp	.L281
	.p2align 4,,10
	.p2align 3
.L299:
	movq	32(%r15), %rdi
	cmpq	%rdi, 8(%rsp)
	je	.L306
	movq	48(%r15), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L306:
	movl	$72, %esi
	movq	%r15, %rdi
	call	_ZdlPvm@PLT
	jmp	.L305
	.p2align 4,,10
	.p2align 3
.L295:
	leal	1(%r13), %esi
	cmpl	$-1, %r13d
	je	.L296
	xorl	%eax, %eax
.L297:
	movl	%eax, %edx
	addl	$1, %eax
	movzbl	(%r12,%rdx), %edi
	movb	%dil, (%r10,%rdx)
	cmpl	%esi, %eax
	jb	.L297
	jmp	.L296
.L331:
	movq	40(%rdx), %rbx
	movq	%r13, %rdx
	cmpq	%r13, %rbx
	cmovbe	%rbx, %rdx
	testq	%rdx, %rdx
	je	.L301
	movq	32(%r8), %rsi
	movq	32(%r15), %rdi
	movq	%r8, 8(%rsp)
	call	memcmp@PLT
	movq	8(%rsp), %r8
	testl	%eax, %eax
	jne	.L302
.L301:
	movq	%r13, %r9
	subq	%rbx, %r9
	cmpq	$-2147483648, %r9
	jl	.L314
	movl	%r9d, %eax
	testl	%r9d, %r9d
	je	.L304
.L302:
	shrl	$31, %eax
	movl	%eax, %ebp
	jmp	.L304
.L314:
	movl	$1, %ebp
	jmp	.L304
.L315:
	movq	%rax, %rbx
	jmp	.L312
	.section	.gcc_except_table,"a",@progbits
.LLSDA3234:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSE3234-.LLSDACSB3234
.LLSDACSB3234:
	.uleb128 .LEHB0-.LFB3234
	.uleb128 .LEHE0-.LEHB0
	.uleb128 .L315-.LFB3234
	.uleb128 0
.LLSDACSE3234:
	.text
	.cfi_endproc
	.section	.text.unlikely
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDAC3234
	.type	_ZN4work11count_wordsEv.cold, @function
_ZN4work11count_wordsEv.cold:
.LFSB3234:
.L312:
	.cfi_def_cfa_offset 368
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	.cfi_offset 13, -32
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	cmpq	%r12, %rbp
	jne	.L332
.L313:
	movq	64(%rsp), %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E.isra.0
	movq	%rbx, %rdi
.LEHB1:
	call	_Unwind_Resume@PLT
.LEHE1:
.L332:
	movq	32(%rsp), %rax
	movq	%rbp, %rdi
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
	jmp	.L313
	.cfi_endproc
.LFE3234:
	.section	.gcc_except_table
.LLSDAC3234:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSEC3234-.LLSDACSBC3234
.LLSDACSBC3234:
	.uleb128 .LEHB1-.LCOLDB13
	.uleb128 .LEHE1-.LEHB1
	.uleb128 0
	.uleb128 0
.LLSDACSEC3234:
	.section	.text.unlikely
	.text
	.size	_ZN4work11count_wordsEv, .-_ZN4work11count_wordsEv
	.section	.text.unlikely
	.size	_ZN4work11count_wordsEv.cold, .-_ZN4work11count_wordsEv.cold
.LCOLDE13:
	.text
.LHOTE13:
	.section	.text.startup,"ax",@progbits
	.p2align 4
	.globl	main
	.type	main, @function
main:
.LFB3250:
	.cfi_startproc
	subq	$24, %rsp
	.cfi_def_cfa_offset 32
	movq	%rbp, 8(%rsp)
	.cfi_offset 6, -24
	movl	%edi, %ebp
	movq	8(%rsi), %rdi
	movq	%r12, 16(%rsp)
	.cfi_offset 12, -16
	movq	%rsi, %r12
	call	atoi@PLT
	testl	%eax, %eax
	je	.L334
	movq	%rbx, (%rsp)
	.cfi_offset 3, -32
	movl	%eax, %ebx
	.p2align 4
	.p2align 3
.L336:
	movl	$100, %edi
	cmpl	$2, %ebp
	jle	.L335
	movq	16(%r12), %rdi
	call	atoi@PLT
	leal	100(%rax), %edi
.L335:
	call	_ZN4work7plantedEi
	call	_ZN4work12sort_numbersEv
	call	_ZN4work11count_wordsEv
	movl	$100, %edi
	call	_ZN4work5churnILi100000EEEvi
	movl	$100, %edi
	call	_ZN4work5churnILi60000EEEvi
	subl	$1, %ebx
	jne	.L336
	movq	(%rsp), %rbx
	.cfi_restore 3
.L334:
	movq	8(%rsp), %rbp
	movq	16(%rsp), %r12
	xorl	%eax, %eax
	addq	$24, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3250:
	.size	main, .-main
	.globl	_ZN4work4sinkE
	.bss
	.align 8
	.type	_ZN4work4sinkE, @object
	.size	_ZN4work4sinkE, 8
_ZN4work4sinkE:
	.zero	8
	.section	.rodata.cst16,"aM",@progbits,16
	.align 16
.LC0:
	.quad	3544667369688283184
	.quad	3832902143785906737
	.align 16
.LC1:
	.quad	4121136918051239473
	.quad	3689066235924983858
	.align 16
.LC2:
	.quad	3977301010190316594
	.quad	3545230328231770162
	.align 16
.LC3:
	.quad	3833465102329393715
	.quad	4121699876594726451
	.align 16
.LC4:
	.quad	3689629194468470836
	.quad	3977863968733803572
	.align 16
.LC5:
	.quad	3545793286775257140
	.quad	3834028060872880693
	.align 16
.LC6:
	.quad	4122262835138213429
	.quad	3690192153011957814
	.align 16
.LC7:
	.quad	3978426927277290550
	.quad	3546356245318744118
	.align 16
.LC8:
	.quad	3834591019416367671
	.quad	4122825793681700407
	.align 16
.LC9:
	.quad	3690755111555444792
	.quad	3978989885820777528
	.align 16
.LC10:
	.quad	3546919203862231096
	.quad	3835153977959854649
	.align 16
.LC11:
	.quad	4122263930388298034
	.quad	16106987313379638
	.align 16
.LC12:
	.quad	3688503277381496880
	.quad	3976738051646829616
	.hidden	DW.ref.__gxx_personality_v0
	.weak	DW.ref.__gxx_personality_v0
	.section	.data.rel.local.DW.ref.__gxx_personality_v0,"awG",@progbits,DW.ref.__gxx_personality_v0,comdat
	.align 8
	.type	DW.ref.__gxx_personality_v0, @object
	.size	DW.ref.__gxx_personality_v0, 8
DW.ref.__gxx_personality_v0:
	.quad	__gxx_personality_v0
	.globl	__gxx_personality_v0
	.ident	"GCC: (conda-forge gcc 16.2.0-7) 16.2.0"
	.section	.note.GNU-stack,"",@progbits
