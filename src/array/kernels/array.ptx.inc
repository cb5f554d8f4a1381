// Generated from array.cu by tools/array-kernels. Do not edit.
// Sources: 65603207d15cfb47ccb4bb392456fd3dbdb487841fa5d9619ba3c6e6deda8e72
R"ptx(
.version 6.3
.target sm_50
.address_size 64
.visible .entry cudr_cast(
	.param .u64 cudr_cast_param_0,
	.param .u64 cudr_cast_param_1,
	.param .u64 cudr_cast_param_2,
	.param .u64 cudr_cast_param_3,
	.param .u64 cudr_cast_param_4,
	.param .u64 cudr_cast_param_5
)
{
	.reg .pred 	%p<372>;
	.reg .b16 	%rs<23>;
	.reg .b32 	%r<167>;
	.reg .f32 	%f<10>;
	.reg .b64 	%rd<284>;
	.reg .f64 	%fd<131>;
	ld.param.u64 	%rd97, [cudr_cast_param_0];
	mov.u32 	%r46, %ctaid.x;
	mov.u32 	%r47, %ntid.x;
	mul.wide.s32 	%rd103, %r46, %r47;
	mov.u32 	%r48, %tid.x;
	cvt.s64.s32 	%rd104, %r48;
	add.s64 	%rd268, %rd103, %rd104;
	setp.ge.u64 	%p36, %rd268, %rd97;
	@%p36 bra 	LBB0_174;
	ld.param.u64 	%rd99, [cudr_cast_param_4];
	ld.param.u64 	%rd98, [cudr_cast_param_2];
	ld.param.u64 	%rd100, [cudr_cast_param_5];
	cvta.to.global.u64 	%rd1, %rd100;
	ld.param.u64 	%rd101, [cudr_cast_param_1];
	ld.param.u64 	%rd102, [cudr_cast_param_3];
	cvta.to.global.u64 	%rd2, %rd102;
	cvta.to.global.u64 	%rd3, %rd101;
	cvt.s64.s32 	%rd4, %r47;
	cvt.u16.u64 	%rs1, %rd98;
	cvt.u16.u64 	%rs2, %rd99;
	mov.u32 	%r49, %nctaid.x;
	cvt.s64.s32 	%rd105, %r49;
	mul.lo.s64 	%rd6, %rd105, %rd4;
	shl.b64 	%rd18, %rd268, 3;
	shl.b64 	%rd8, %rd6, 3;
	shl.b64 	%rd17, %rd268, 2;
	shl.b64 	%rd10, %rd6, 2;
	shl.b64 	%rd16, %rd268, 1;
	shl.b64 	%rd12, %rd6, 1;
	shl.b64 	%rd106, %rd268, 4;
	or.b64  	%rd15, %rd106, 8;
	shl.b64 	%rd14, %rd6, 4;
	and.b16  	%rs3, %rs1, 255;
	setp.gt.s16 	%p37, %rs3, 6;
	setp.gt.s16 	%p49, %rs3, 2;
	setp.eq.s16 	%p55, %rs3, 0;
	mov.f64 	%fd2, 0d0000000000000000;
	mov.u32 	%r1, 0;
	setp.eq.s16 	%p56, %rs3, 1;
	and.b16  	%rs5, %rs2, 255;
	mov.u16 	%rs21, 32674;
	mov.u16 	%rs18, 32738;
LBB0_2:
	@%p37 bra 	LBB0_15;
	bra.uni 	LBB0_3;
LBB0_15:
	setp.gt.s16 	%p38, %rs3, 10;
	@%p38 bra 	LBB0_23;
	setp.gt.s16 	%p44, %rs3, 8;
	@%p44 bra 	LBB0_20;
	setp.eq.s16 	%p47, %rs3, 7;
	@%p47 bra 	LBB0_44;
	setp.eq.s16 	%p48, %rs3, 8;
	@%p48 bra 	LBB0_19;
	bra.uni 	LBB0_7;
LBB0_19:
	add.s64 	%rd114, %rd3, %rd268;
	ld.global.u8 	%rd269, [%rd114];
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 1;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_3:
	@%p49 bra 	LBB0_8;
	bra.uni 	LBB0_4;
LBB0_8:
	setp.gt.s16 	%p50, %rs3, 4;
	@%p50 bra 	LBB0_12;
	setp.eq.s16 	%p53, %rs3, 3;
	@%p53 bra 	LBB0_39;
	setp.eq.s16 	%p54, %rs3, 4;
	@%p54 bra 	LBB0_11;
	bra.uni 	LBB0_7;
LBB0_11:
	add.s64 	%rd120, %rd3, %rd268;
	ld.global.s8 	%rd269, [%rd120];
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 1;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_23:
	setp.gt.s16 	%p39, %rs3, 12;
	@%p39 bra 	LBB0_27;
	setp.eq.s16 	%p42, %rs3, 11;
	@%p42 bra 	LBB0_46;
	setp.eq.s16 	%p43, %rs3, 12;
	@%p43 bra 	LBB0_26;
	bra.uni 	LBB0_7;
LBB0_26:
	add.s64 	%rd109, %rd3, %rd18;
	ld.global.u32 	%r50, [%rd109];
	ld.global.u32 	%rd110, [%rd109+4];
	cvt.u32.u64 	%r51, %rd110;
	mov.b32 	%f2, %r50;
	mov.b32 	%f3, %r51;
	setp.nan.f32 	%p59, %f2, %f2;
	cvt.f64.f32 	%fd55, %f2;
	and.b32  	%r52, %r50, 2143289343;
	setp.eq.s32 	%p60, %r52, 2139096994;
	selp.f64 	%fd56, 0d7FF00000000007A2, 0d7FF8000000000000, %p60;
	selp.f64 	%fd42, %fd56, %fd55, %p59;
	setp.nan.f32 	%p61, %f3, %f3;
	cvt.f64.f32 	%fd57, %f3;
	and.b32  	%r53, %r51, 2143289343;
	setp.eq.s32 	%p62, %r53, 2139096994;
	selp.f64 	%fd58, 0d7FF00000000007A2, 0d7FF8000000000000, %p62;
	selp.f64 	%fd126, %fd58, %fd57, %p61;
	mov.u64 	%rd269, 0;
	mov.u32 	%r19, %r1;
	bra.uni 	LBB0_48;
LBB0_4:
	@%p55 bra 	LBB0_30;
	@%p56 bra 	LBB0_31;
	setp.eq.s16 	%p57, %rs3, 2;
	@%p57 bra 	LBB0_35;
	bra.uni 	LBB0_7;
LBB0_35:
	add.s64 	%rd131, %rd3, %rd16;
	ld.global.u16 	%r3, [%rd131];
	and.b32  	%r57, %r3, 32767;
	cvt.u64.u32 	%rd22, %r57;
	setp.lt.u32 	%p71, %r57, 31745;
	@%p71 bra 	LBB0_37;
	and.b64  	%rd140, %rd22, 32255;
	setp.eq.s64 	%p74, %rd140, 32162;
	selp.f64 	%fd42, 0d7FF00000000007A2, 0d7FF8000000000000, %p74;
	bra.uni 	LBB0_38;
LBB0_20:
	setp.eq.s16 	%p45, %rs3, 9;
	@%p45 bra 	LBB0_45;
	setp.eq.s16 	%p46, %rs3, 10;
	@%p46 bra 	LBB0_22;
	bra.uni 	LBB0_7;
LBB0_22:
	add.s64 	%rd112, %rd3, %rd17;
	ld.global.u32 	%rd269, [%rd112];
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 1;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_12:
	setp.eq.s16 	%p51, %rs3, 5;
	@%p51 bra 	LBB0_43;
	setp.eq.s16 	%p52, %rs3, 6;
	@%p52 bra 	LBB0_14;
	bra.uni 	LBB0_7;
LBB0_14:
	add.s64 	%rd117, %rd3, %rd17;
	ld.global.s32 	%rd118, [%rd117];
	setp.ne.s64 	%p65, %rd118, -2147483648;
	setp.eq.s64 	%p66, %rd118, -2147483648;
	selp.b64 	%rd269, 0, %rd118, %p66;
	selp.f64 	%fd42, 0d7FF00000000007A2, 0d0000000000000000, %p66;
	selp.u32 	%r19, 1, 0, %p65;
	mov.f64 	%fd126, %fd2;
	bra.uni 	LBB0_48;
LBB0_27:
	setp.eq.s16 	%p40, %rs3, 13;
	@%p40 bra 	LBB0_47;
	setp.eq.s16 	%p41, %rs3, 14;
	@%p41 bra 	LBB0_29;
	bra.uni 	LBB0_7;
LBB0_29:
	add.s64 	%rd107, %rd3, %rd268;
	ld.global.u8 	%rs4, [%rd107];
	setp.ne.s16 	%p58, %rs4, 0;
	selp.u64 	%rd269, 1, 0, %p58;
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 1;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_44:
	add.s64 	%rd115, %rd3, %rd18;
	ld.global.u64 	%rd116, [%rd115];
	setp.ne.s64 	%p63, %rd116, -9223372036854775808;
	setp.eq.s64 	%p64, %rd116, -9223372036854775808;
	selp.b64 	%rd269, 0, %rd116, %p64;
	selp.f64 	%fd42, 0d7FF00000000007A2, 0d0000000000000000, %p64;
	selp.u32 	%r19, 1, 0, %p63;
	mov.f64 	%fd126, %fd2;
	bra.uni 	LBB0_48;
LBB0_39:
	add.s64 	%rd121, %rd3, %rd16;
	ld.global.u16 	%r5, [%rd121];
	and.b32  	%r54, %r5, 32767;
	cvt.u64.u32 	%rd24, %r54;
	setp.lt.u32 	%p67, %r54, 32641;
	@%p67 bra 	LBB0_41;
	and.b64  	%rd130, %rd24, 32703;
	setp.eq.s64 	%p70, %rd130, 32674;
	selp.f64 	%fd42, 0d7FF00000000007A2, 0d7FF8000000000000, %p70;
	bra.uni 	LBB0_42;
LBB0_46:
	add.s64 	%rd111, %rd3, %rd18;
	ld.global.u64 	%rd269, [%rd111];
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 2;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_30:
	add.s64 	%rd142, %rd3, %rd18;
	ld.global.f64 	%fd42, [%rd142];
	mov.u64 	%rd269, 0;
	mov.u32 	%r19, %r1;
	mov.f64 	%fd126, %fd2;
	bra.uni 	LBB0_48;
LBB0_31:
	add.s64 	%rd141, %rd3, %rd17;
	ld.global.f32 	%f1, [%rd141];
	setp.nan.f32 	%p75, %f1, %f1;
	@%p75 bra 	LBB0_33;
	cvt.f64.f32 	%fd42, %f1;
LBB0_34:
	mov.u64 	%rd269, 0;
	mov.u32 	%r19, %r1;
	mov.f64 	%fd126, %fd2;
	bra.uni 	LBB0_48;
LBB0_45:
	add.s64 	%rd113, %rd3, %rd16;
	ld.global.u16 	%rd269, [%rd113];
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 1;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_43:
	add.s64 	%rd119, %rd3, %rd16;
	ld.global.s16 	%rd269, [%rd119];
	mov.f64 	%fd42, 0d0000000000000000;
	mov.u32 	%r19, 1;
	mov.f64 	%fd126, %fd42;
	bra.uni 	LBB0_48;
LBB0_47:
	add.s64 	%rd108, %rd3, %rd15;
	ld.global.f64 	%fd42, [%rd108+-8];
	ld.global.f64 	%fd126, [%rd108];
	mov.u64 	%rd269, 0;
	mov.u32 	%r19, %r1;
	bra.uni 	LBB0_48;
LBB0_7:
	add.s64 	%rd143, %rd3, %rd17;
	ld.global.u32 	%r62, [%rd143];
	setp.ne.s32 	%p77, %r62, -2147483648;
	setp.eq.s32 	%p78, %r62, -2147483648;
	setp.ne.s32 	%p79, %r62, 0;
	selp.u64 	%rd144, 1, 0, %p79;
	selp.b64 	%rd269, 0, %rd144, %p78;
	selp.f64 	%fd42, 0d7FF00000000007A2, 0d0000000000000000, %p78;
	selp.u32 	%r19, 1, 0, %p77;
	mov.f64 	%fd126, %fd2;
	bra.uni 	LBB0_48;
LBB0_37:
	cvt.u32.u64 	%r58, %rd22;
	setp.eq.s32 	%p72, %r58, 31744;
	shl.b64 	%rd132, %rd22, 42;
	add.s64 	%rd133, %rd132, 4539628424389459968;
	selp.b64 	%rd134, 9218868437227405312, %rd133, %p72;
	setp.lt.u32 	%p73, %r58, 1024;
	cvt.rn.f64.s32 	%fd61, %r58;
	mul.rn.f64 	%fd62, %fd61, 0d3E70000000000000;
	mov.b64 	%rd135, %fd62;
	selp.b64 	%rd136, %rd135, %rd134, %p73;
	and.b32  	%r59, %r3, 32768;
	cvt.u64.u32 	%rd137, %r59;
	shl.b64 	%rd138, %rd137, 48;
	or.b64  	%rd139, %rd136, %rd138;
	mov.b64 	%fd42, %rd139;
LBB0_38:
	mov.u64 	%rd269, 0;
	mov.u32 	%r19, %r1;
	mov.f64 	%fd126, %fd2;
	bra.uni 	LBB0_48;
LBB0_41:
	cvt.u32.u64 	%r55, %rd24;
	setp.eq.s32 	%p68, %r55, 32640;
	shl.b64 	%rd122, %rd24, 45;
	add.s64 	%rd123, %rd122, 4035225266123964416;
	selp.b64 	%rd124, 9218868437227405312, %rd123, %p68;
	setp.lt.u32 	%p69, %r55, 128;
	cvt.rn.f64.s32 	%fd59, %r55;
	mul.rn.f64 	%fd60, %fd59, 0d37A0000000000000;
	mov.b64 	%rd125, %fd60;
	selp.b64 	%rd126, %rd125, %rd124, %p69;
	and.b32  	%r56, %r5, 32768;
	cvt.u64.u32 	%rd127, %r56;
	shl.b64 	%rd128, %rd127, 48;
	or.b64  	%rd129, %rd126, %rd128;
	mov.b64 	%fd42, %rd129;
LBB0_42:
	mov.u64 	%rd269, 0;
	mov.u32 	%r19, %r1;
	mov.f64 	%fd126, %fd2;
LBB0_48:
	setp.gt.s16 	%p80, %rs5, 6;
	@%p80 bra 	LBB0_65;
	bra.uni 	LBB0_49;
LBB0_65:
	setp.gt.s16 	%p81, %rs5, 10;
	@%p81 bra 	LBB0_75;
	setp.gt.s16 	%p87, %rs5, 8;
	@%p87 bra 	LBB0_71;
	setp.eq.s16 	%p90, %rs5, 7;
	@%p90 bra 	LBB0_133;
	setp.eq.s16 	%p91, %rs5, 8;
	@%p91 bra 	LBB0_69;
	bra.uni 	LBB0_165;
LBB0_69:
	add.s64 	%rd72, %rd2, %rd268;
	setp.ne.s32 	%p177, %r19, 0;
	@%p177 bra 	LBB0_140;
	setp.ltu.f64 	%p178, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p179, %fd42, 0d43F0000000000000;
	or.pred  	%p180, %p178, %p179;
	setp.neu.f64 	%p181, %fd126, 0d0000000000000000;
	or.pred  	%p182, %p180, %p181;
	@!%p182 bra 	LBB0_139;
	bra.uni 	LBB0_138;
LBB0_139:
	setp.lt.f64 	%p183, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd173, %fd42;
	cvt.rzi.u64.f64 	%rd174, %fd42;
	selp.b32 	%r19, 1, 2, %p183;
	selp.b64 	%rd269, %rd173, %rd174, %p183;
	mov.u16 	%rs10, 0;
	st.global.u8 	[%rd72], %rs10;
	setp.eq.s32 	%p184, %r19, 1;
	cvt.rn.f64.s64 	%fd88, %rd269;
	setp.eq.s32 	%p185, %r19, 0;
	cvt.rn.f64.u64 	%fd89, %rd269;
	selp.f64 	%fd90, 0d0000000000000000, %fd89, %p185;
	selp.f64 	%fd91, %fd88, %fd90, %p184;
	setp.neu.f64 	%p186, %fd91, %fd42;
	@%p186 bra 	LBB0_171;
LBB0_140:
	st.global.u8 	[%rd72], %rd269;
	setp.eq.s32 	%p187, %r19, 1;
	setp.lt.s64 	%p188, %rd269, 0;
	setp.gt.s64 	%p189, %rd269, -1;
	setp.lt.u64 	%p190, %rd269, 256;
	selp.u32 	%r86, -1, 0, %p190;
	selp.u32 	%r87, -1, 0, %p189;
	selp.b32 	%r88, %r87, %r86, %p188;
	selp.b32 	%r89, %r88, %r86, %p187;
	and.b32  	%r90, %r89, 1;
	setp.eq.b32 	%p371, %r90, 1;
	bra.uni 	LBB0_170;
LBB0_49:
	setp.gt.s16 	%p92, %rs5, 2;
	@%p92 bra 	LBB0_56;
	bra.uni 	LBB0_50;
LBB0_56:
	setp.gt.s16 	%p93, %rs5, 4;
	@%p93 bra 	LBB0_61;
	setp.eq.s16 	%p96, %rs5, 3;
	@%p96 bra 	LBB0_108;
	setp.eq.s16 	%p97, %rs5, 4;
	@%p97 bra 	LBB0_59;
	bra.uni 	LBB0_165;
LBB0_59:
	add.s64 	%rd58, %rd2, %rd268;
	setp.ne.s32 	%p247, %r19, 0;
	@%p247 bra 	LBB0_124;
	setp.ltu.f64 	%p248, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p249, %fd42, 0d43F0000000000000;
	or.pred  	%p250, %p248, %p249;
	setp.neu.f64 	%p251, %fd126, 0d0000000000000000;
	or.pred  	%p252, %p250, %p251;
	@!%p252 bra 	LBB0_123;
	bra.uni 	LBB0_122;
LBB0_123:
	setp.lt.f64 	%p253, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd187, %fd42;
	cvt.rzi.u64.f64 	%rd188, %fd42;
	selp.b32 	%r19, 1, 2, %p253;
	selp.b64 	%rd269, %rd187, %rd188, %p253;
	mov.u16 	%rs14, 0;
	st.global.u8 	[%rd58], %rs14;
	setp.eq.s32 	%p254, %r19, 1;
	cvt.rn.f64.s64 	%fd104, %rd269;
	setp.eq.s32 	%p255, %r19, 0;
	cvt.rn.f64.u64 	%fd105, %rd269;
	selp.f64 	%fd106, 0d0000000000000000, %fd105, %p255;
	selp.f64 	%fd107, %fd104, %fd106, %p254;
	setp.neu.f64 	%p256, %fd107, %fd42;
	@%p256 bra 	LBB0_171;
LBB0_124:
	st.global.u8 	[%rd58], %rd269;
	setp.eq.s32 	%p257, %r19, 1;
	setp.lt.s64 	%p258, %rd269, 0;
	setp.gt.s64 	%p259, %rd269, -129;
	setp.lt.u64 	%p260, %rd269, 128;
	selp.u32 	%r114, -1, 0, %p260;
	selp.u32 	%r115, -1, 0, %p259;
	selp.b32 	%r116, %r115, %r114, %p258;
	selp.b32 	%r117, %r116, %r114, %p257;
	and.b32  	%r118, %r117, 1;
	setp.eq.b32 	%p371, %r118, 1;
	bra.uni 	LBB0_170;
LBB0_75:
	setp.gt.s16 	%p82, %rs5, 12;
	@%p82 bra 	LBB0_82;
	setp.eq.s16 	%p85, %rs5, 11;
	@%p85 bra 	LBB0_149;
	setp.eq.s16 	%p86, %rs5, 12;
	@%p86 bra 	LBB0_78;
	bra.uni 	LBB0_165;
LBB0_78:
	setp.eq.s32 	%p119, %r19, 0;
	mov.f64 	%fd130, %fd42;
	@%p119 bra 	LBB0_80;
	setp.eq.s32 	%p120, %r19, 1;
	setp.lt.s64 	%p121, %rd269, 0;
	and.pred  	%p122, %p120, %p121;
	neg.s64 	%rd149, %rd269;
	selp.b64 	%rd150, %rd149, %rd269, %p122;
	setp.lt.u64 	%p123, %rd150, 9007199254740992;
	and.b64  	%rd151, %rd150, 2047;
	setp.eq.s64 	%p124, %rd151, 0;
	and.b64  	%rd152, %rd150, -4096;
	or.b64  	%rd153, %rd152, 2048;
	selp.b64 	%rd154, %rd150, %rd153, %p124;
	selp.b64 	%rd155, %rd150, %rd154, %p123;
	cvt.rn.f64.u64 	%fd73, %rd155;
	neg.f64 	%fd74, %fd73;
	selp.f64 	%fd130, %fd74, %fd73, %p122;
LBB0_80:
	setp.num.f64 	%p125, %fd130, %fd130;
	add.s64 	%rd261, %rd2, %rd18;
	mov.pred 	%p369, -1;
	mov.b64 	%rd263, %fd130;
	@%p125 bra 	LBB0_154;
	bra.uni 	LBB0_81;
LBB0_154:
	cvt.rn.f32.f64 	%f4, %fd130;
	st.global.f32 	[%rd261], %f4;
	abs.f32 	%f5, %f4;
	setp.neu.f32 	%p127, %f5, 0f7F800000;
	@%p127 bra 	LBB0_156;
	and.b64  	%rd158, %rd263, 9218868437227405312;
	setp.eq.s64 	%p369, %rd158, 9218868437227405312;
LBB0_156:
	setp.nan.f64 	%p130, %fd42, %fd42;
	mov.b64 	%rd161, %fd42;
	cvt.u32.u64 	%r71, %rd161;
	setp.eq.s32 	%p131, %r71, 1954;
	selp.f64 	%fd75, 0d7FF00000000007A2, %fd126, %p131;
	selp.f64 	%fd54, %fd75, %fd126, %p130;
	setp.num.f64 	%p132, %fd54, %fd54;
	mov.b64 	%rd262, %fd54;
	@%p132 bra 	LBB0_158;
	bra.uni 	LBB0_157;
LBB0_158:
	cvt.rn.f32.f64 	%f6, %fd54;
	st.global.f32 	[%rd261+4], %f6;
	abs.f32 	%f7, %f6;
	setp.neu.f32 	%p134, %f7, 0f7F800000;
	mov.pred 	%p370, -1;
	@%p134 bra 	LBB0_160;
	and.b64  	%rd163, %rd262, 9218868437227405312;
	setp.eq.s64 	%p370, %rd163, 9218868437227405312;
LBB0_160:
	and.pred  	%p371, %p369, %p370;
	bra.uni 	LBB0_170;
LBB0_50:
	setp.eq.s16 	%p98, %rs5, 0;
	@%p98 bra 	LBB0_86;
	setp.eq.s16 	%p99, %rs5, 1;
	@%p99 bra 	LBB0_89;
	setp.eq.s16 	%p100, %rs5, 2;
	@%p100 bra 	LBB0_53;
	bra.uni 	LBB0_165;
LBB0_53:
	add.s64 	%rd42, %rd2, %rd16;
	setp.eq.f64 	%p284, %fd126, 0d0000000000000000;
	@%p284 bra 	LBB0_97;
	st.global.u16 	[%rd42], %rs21;
	setp.ne.s32 	%p300, %r19, 0;
	@%p300 bra 	LBB0_171;
	setp.nan.f64 	%p301, %fd42, %fd42;
	mov.b64 	%rd233, %fd42;
	cvt.u32.u64 	%r131, %rd233;
	setp.eq.s32 	%p302, %r131, 1954;
	and.pred  	%p303, %p301, %p302;
	setp.nan.f64 	%p304, %fd126, %fd126;
	mov.b64 	%rd234, %fd126;
	cvt.u32.u64 	%r132, %rd234;
	setp.eq.s32 	%p305, %r132, 1954;
	and.pred  	%p306, %p304, %p305;
	or.pred  	%p371, %p303, %p306;
	bra.uni 	LBB0_170;
LBB0_71:
	setp.eq.s16 	%p88, %rs5, 9;
	@%p88 bra 	LBB0_141;
	setp.eq.s16 	%p89, %rs5, 10;
	@%p89 bra 	LBB0_73;
	bra.uni 	LBB0_165;
LBB0_73:
	add.s64 	%rd78, %rd2, %rd17;
	setp.ne.s32 	%p149, %r19, 0;
	@%p149 bra 	LBB0_148;
	setp.ltu.f64 	%p150, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p151, %fd42, 0d43F0000000000000;
	or.pred  	%p152, %p150, %p151;
	setp.neu.f64 	%p153, %fd126, 0d0000000000000000;
	or.pred  	%p154, %p152, %p153;
	@!%p154 bra 	LBB0_147;
	bra.uni 	LBB0_146;
LBB0_147:
	setp.lt.f64 	%p155, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd169, %fd42;
	cvt.rzi.u64.f64 	%rd170, %fd42;
	selp.b32 	%r19, 1, 2, %p155;
	selp.b64 	%rd269, %rd169, %rd170, %p155;
	mov.u32 	%r74, 0;
	st.global.u32 	[%rd78], %r74;
	setp.eq.s32 	%p156, %r19, 1;
	cvt.rn.f64.s64 	%fd80, %rd269;
	setp.eq.s32 	%p157, %r19, 0;
	cvt.rn.f64.u64 	%fd81, %rd269;
	selp.f64 	%fd82, 0d0000000000000000, %fd81, %p157;
	selp.f64 	%fd83, %fd80, %fd82, %p156;
	setp.neu.f64 	%p158, %fd83, %fd42;
	@%p158 bra 	LBB0_171;
LBB0_148:
	st.global.u32 	[%rd78], %rd269;
	setp.eq.s32 	%p159, %r19, 1;
	setp.lt.s64 	%p160, %rd269, 0;
	setp.gt.s64 	%p161, %rd269, -1;
	setp.lt.u64 	%p162, %rd269, 4294967296;
	selp.u32 	%r75, -1, 0, %p162;
	selp.u32 	%r76, -1, 0, %p161;
	selp.b32 	%r77, %r76, %r75, %p160;
	selp.b32 	%r78, %r77, %r75, %p159;
	and.b32  	%r79, %r78, 1;
	setp.eq.b32 	%p371, %r79, 1;
	bra.uni 	LBB0_170;
LBB0_61:
	setp.eq.s16 	%p94, %rs5, 5;
	@%p94 bra 	LBB0_125;
	setp.eq.s16 	%p95, %rs5, 6;
	@%p95 bra 	LBB0_63;
	bra.uni 	LBB0_165;
LBB0_63:
	add.s64 	%rd64, %rd2, %rd17;
	setp.ne.s32 	%p212, %r19, 0;
	@%p212 bra 	LBB0_132;
	bra.uni 	LBB0_64;
LBB0_132:
	st.global.u32 	[%rd64], %rd269;
	setp.eq.s32 	%p229, %r19, 1;
	setp.lt.s64 	%p230, %rd269, 0;
	setp.gt.s64 	%p231, %rd269, -2147483648;
	setp.lt.u64 	%p232, %rd269, 2147483648;
	selp.u32 	%r104, -1, 0, %p232;
	selp.u32 	%r105, -1, 0, %p231;
	selp.b32 	%r106, %r105, %r104, %p230;
	selp.b32 	%r107, %r106, %r104, %p229;
	and.b32  	%r108, %r107, 1;
	setp.eq.b32 	%p371, %r108, 1;
	bra.uni 	LBB0_170;
LBB0_82:
	setp.eq.s16 	%p83, %rs5, 13;
	@%p83 bra 	LBB0_161;
	setp.eq.s16 	%p84, %rs5, 14;
	@%p84 bra 	LBB0_84;
	bra.uni 	LBB0_165;
LBB0_84:
	add.s64 	%rd85, %rd2, %rd268;
	setp.ne.s32 	%p101, %r19, 0;
	@%p101 bra 	LBB0_164;
	setp.ltu.f64 	%p102, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p103, %fd42, 0d43F0000000000000;
	or.pred  	%p104, %p102, %p103;
	setp.neu.f64 	%p105, %fd126, 0d0000000000000000;
	or.pred  	%p106, %p104, %p105;
	mov.u16 	%rs22, 0;
	@!%p106 bra 	LBB0_163;
	bra.uni 	LBB0_162;
LBB0_163:
	setp.lt.f64 	%p107, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd145, %fd42;
	cvt.rzi.u64.f64 	%rd146, %fd42;
	selp.b32 	%r19, 1, 2, %p107;
	selp.b64 	%rd269, %rd145, %rd146, %p107;
	st.global.u8 	[%rd85], %rs22;
	setp.eq.s32 	%p108, %r19, 1;
	cvt.rn.f64.s64 	%fd63, %rd269;
	setp.eq.s32 	%p109, %r19, 0;
	cvt.rn.f64.u64 	%fd64, %rd269;
	selp.f64 	%fd65, 0d0000000000000000, %fd64, %p109;
	selp.f64 	%fd66, %fd63, %fd65, %p108;
	setp.neu.f64 	%p110, %fd66, %fd42;
	@%p110 bra 	LBB0_171;
LBB0_164:
	st.global.u8 	[%rd85], %rd269;
	setp.eq.s32 	%p111, %r19, 1;
	setp.lt.s64 	%p112, %rd269, 0;
	setp.gt.s64 	%p113, %rd269, -1;
	setp.lt.u64 	%p114, %rd269, 2;
	selp.u32 	%r63, -1, 0, %p114;
	selp.u32 	%r64, -1, 0, %p113;
	selp.b32 	%r65, %r64, %r63, %p112;
	selp.b32 	%r66, %r65, %r63, %p111;
	and.b32  	%r67, %r66, 1;
	setp.eq.b32 	%p371, %r67, 1;
	bra.uni 	LBB0_170;
LBB0_133:
	add.s64 	%rd68, %rd2, %rd18;
	setp.ne.s32 	%p191, %r19, 0;
	@%p191 bra 	LBB0_137;
	bra.uni 	LBB0_134;
LBB0_137:
	st.global.u64 	[%rd68], %rd269;
	setp.eq.s32 	%p208, %r19, 1;
	setp.lt.s64 	%p209, %rd269, 0;
	setp.ne.s64 	%p210, %rd269, -9223372036854775808;
	setp.gt.s64 	%p211, %rd269, -1;
	selp.u32 	%r94, -1, 0, %p211;
	selp.u32 	%r95, -1, 0, %p210;
	selp.b32 	%r96, %r95, %r94, %p209;
	selp.b32 	%r97, %r96, %r94, %p208;
	and.b32  	%r98, %r97, 1;
	setp.eq.b32 	%p371, %r98, 1;
	bra.uni 	LBB0_170;
LBB0_108:
	add.s64 	%rd50, %rd2, %rd16;
	setp.eq.f64 	%p261, %fd126, 0d0000000000000000;
	@%p261 bra 	LBB0_111;
	st.global.u16 	[%rd50], %rs18;
	setp.ne.s32 	%p277, %r19, 0;
	@%p277 bra 	LBB0_171;
	setp.nan.f64 	%p278, %fd42, %fd42;
	mov.b64 	%rd210, %fd42;
	cvt.u32.u64 	%r124, %rd210;
	setp.eq.s32 	%p279, %r124, 1954;
	and.pred  	%p280, %p278, %p279;
	setp.nan.f64 	%p281, %fd126, %fd126;
	mov.b64 	%rd211, %fd126;
	cvt.u32.u64 	%r125, %rd211;
	setp.eq.s32 	%p282, %r125, 1954;
	and.pred  	%p283, %p281, %p282;
	or.pred  	%p371, %p280, %p283;
	bra.uni 	LBB0_170;
LBB0_149:
	add.s64 	%rd81, %rd2, %rd18;
	setp.ne.s32 	%p137, %r19, 0;
	@%p137 bra 	LBB0_153;
	setp.ltu.f64 	%p138, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p139, %fd42, 0d43F0000000000000;
	or.pred  	%p140, %p138, %p139;
	setp.neu.f64 	%p141, %fd126, 0d0000000000000000;
	or.pred  	%p142, %p140, %p141;
	@!%p142 bra 	LBB0_152;
	bra.uni 	LBB0_151;
LBB0_152:
	setp.lt.f64 	%p143, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd165, %fd42;
	cvt.rzi.u64.f64 	%rd166, %fd42;
	selp.b32 	%r19, 1, 2, %p143;
	selp.b64 	%rd269, %rd165, %rd166, %p143;
	mov.u64 	%rd167, 0;
	st.global.u64 	[%rd81], %rd167;
	setp.eq.s32 	%p144, %r19, 1;
	cvt.rn.f64.s64 	%fd76, %rd269;
	setp.eq.s32 	%p145, %r19, 0;
	cvt.rn.f64.u64 	%fd77, %rd269;
	selp.f64 	%fd78, 0d0000000000000000, %fd77, %p145;
	selp.f64 	%fd79, %fd76, %fd78, %p144;
	setp.neu.f64 	%p146, %fd79, %fd42;
	@%p146 bra 	LBB0_171;
LBB0_153:
	st.global.u64 	[%rd81], %rd269;
	setp.ne.s32 	%p147, %r19, 1;
	setp.gt.s64 	%p148, %rd269, -1;
	or.pred  	%p371, %p147, %p148;
	bra.uni 	LBB0_170;
LBB0_86:
	add.s64 	%rd40, %rd2, %rd18;
	setp.eq.f64 	%p324, %fd126, 0d0000000000000000;
	@%p324 bra 	LBB0_172;
	mov.u64 	%rd247, 9218868437227407266;
	st.global.u64 	[%rd40], %rd247;
	setp.ne.s32 	%p327, %r19, 0;
	@%p327 bra 	LBB0_171;
	setp.nan.f64 	%p328, %fd42, %fd42;
	mov.b64 	%rd248, %fd42;
	cvt.u32.u64 	%r138, %rd248;
	setp.eq.s32 	%p329, %r138, 1954;
	and.pred  	%p330, %p328, %p329;
	setp.nan.f64 	%p331, %fd126, %fd126;
	mov.b64 	%rd249, %fd126;
	cvt.u32.u64 	%r139, %rd249;
	setp.eq.s32 	%p332, %r139, 1954;
	and.pred  	%p333, %p331, %p332;
	or.pred  	%p371, %p330, %p333;
	bra.uni 	LBB0_170;
LBB0_89:
	add.s64 	%rd41, %rd2, %rd17;
	setp.eq.f64 	%p307, %fd126, 0d0000000000000000;
	@%p307 bra 	LBB0_92;
	mov.u32 	%r135, 2143291298;
	st.global.u32 	[%rd41], %r135;
	setp.ne.s32 	%p317, %r19, 0;
	@%p317 bra 	LBB0_171;
	setp.nan.f64 	%p318, %fd42, %fd42;
	mov.b64 	%rd245, %fd42;
	cvt.u32.u64 	%r136, %rd245;
	setp.eq.s32 	%p319, %r136, 1954;
	and.pred  	%p320, %p318, %p319;
	setp.nan.f64 	%p321, %fd126, %fd126;
	mov.b64 	%rd246, %fd126;
	cvt.u32.u64 	%r137, %rd246;
	setp.eq.s32 	%p322, %r137, 1954;
	and.pred  	%p323, %p321, %p322;
	or.pred  	%p371, %p320, %p323;
	bra.uni 	LBB0_170;
LBB0_141:
	add.s64 	%rd75, %rd2, %rd16;
	setp.ne.s32 	%p163, %r19, 0;
	@%p163 bra 	LBB0_145;
	setp.ltu.f64 	%p164, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p165, %fd42, 0d43F0000000000000;
	or.pred  	%p166, %p164, %p165;
	setp.neu.f64 	%p167, %fd126, 0d0000000000000000;
	or.pred  	%p168, %p166, %p167;
	@!%p168 bra 	LBB0_144;
	bra.uni 	LBB0_143;
LBB0_144:
	setp.lt.f64 	%p169, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd171, %fd42;
	cvt.rzi.u64.f64 	%rd172, %fd42;
	selp.b32 	%r19, 1, 2, %p169;
	selp.b64 	%rd269, %rd171, %rd172, %p169;
	mov.u16 	%rs8, 0;
	st.global.u16 	[%rd75], %rs8;
	setp.eq.s32 	%p170, %r19, 1;
	cvt.rn.f64.s64 	%fd84, %rd269;
	setp.eq.s32 	%p171, %r19, 0;
	cvt.rn.f64.u64 	%fd85, %rd269;
	selp.f64 	%fd86, 0d0000000000000000, %fd85, %p171;
	selp.f64 	%fd87, %fd84, %fd86, %p170;
	setp.neu.f64 	%p172, %fd87, %fd42;
	@%p172 bra 	LBB0_171;
LBB0_145:
	st.global.u16 	[%rd75], %rd269;
	setp.eq.s32 	%p173, %r19, 1;
	setp.lt.s64 	%p174, %rd269, 0;
	setp.gt.s64 	%p175, %rd269, -1;
	setp.lt.u64 	%p176, %rd269, 65536;
	selp.u32 	%r81, -1, 0, %p176;
	selp.u32 	%r82, -1, 0, %p175;
	selp.b32 	%r83, %r82, %r81, %p174;
	selp.b32 	%r84, %r83, %r81, %p173;
	and.b32  	%r85, %r84, 1;
	setp.eq.b32 	%p371, %r85, 1;
	bra.uni 	LBB0_170;
LBB0_125:
	add.s64 	%rd61, %rd2, %rd16;
	setp.ne.s32 	%p233, %r19, 0;
	@%p233 bra 	LBB0_129;
	setp.ltu.f64 	%p234, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p235, %fd42, 0d43F0000000000000;
	or.pred  	%p236, %p234, %p235;
	setp.neu.f64 	%p237, %fd126, 0d0000000000000000;
	or.pred  	%p238, %p236, %p237;
	@!%p238 bra 	LBB0_128;
	bra.uni 	LBB0_127;
LBB0_128:
	setp.lt.f64 	%p239, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd185, %fd42;
	cvt.rzi.u64.f64 	%rd186, %fd42;
	selp.b32 	%r19, 1, 2, %p239;
	selp.b64 	%rd269, %rd185, %rd186, %p239;
	mov.u16 	%rs12, 0;
	st.global.u16 	[%rd61], %rs12;
	setp.eq.s32 	%p240, %r19, 1;
	cvt.rn.f64.s64 	%fd100, %rd269;
	setp.eq.s32 	%p241, %r19, 0;
	cvt.rn.f64.u64 	%fd101, %rd269;
	selp.f64 	%fd102, 0d0000000000000000, %fd101, %p241;
	selp.f64 	%fd103, %fd100, %fd102, %p240;
	setp.neu.f64 	%p242, %fd103, %fd42;
	@%p242 bra 	LBB0_171;
LBB0_129:
	st.global.u16 	[%rd61], %rd269;
	setp.eq.s32 	%p243, %r19, 1;
	setp.lt.s64 	%p244, %rd269, 0;
	setp.gt.s64 	%p245, %rd269, -32769;
	setp.lt.u64 	%p246, %rd269, 32768;
	selp.u32 	%r109, -1, 0, %p246;
	selp.u32 	%r110, -1, 0, %p245;
	selp.b32 	%r111, %r110, %r109, %p244;
	selp.b32 	%r112, %r111, %r109, %p243;
	and.b32  	%r113, %r112, 1;
	setp.eq.b32 	%p371, %r113, 1;
	bra.uni 	LBB0_170;
LBB0_161:
	setp.eq.s32 	%p115, %r19, 1;
	cvt.rn.f64.s64 	%fd67, %rd269;
	setp.eq.s32 	%p116, %r19, 0;
	cvt.rn.f64.u64 	%fd68, %rd269;
	selp.f64 	%fd69, %fd42, %fd68, %p116;
	selp.f64 	%fd70, %fd67, %fd69, %p115;
	add.s64 	%rd147, %rd2, %rd15;
	st.global.f64 	[%rd147+-8], %fd70;
	setp.nan.f64 	%p117, %fd42, %fd42;
	mov.b64 	%rd148, %fd42;
	cvt.u32.u64 	%r68, %rd148;
	setp.eq.s32 	%p118, %r68, 1954;
	selp.f64 	%fd71, 0d7FF00000000007A2, %fd126, %p118;
	selp.f64 	%fd72, %fd71, %fd126, %p117;
	st.global.f64 	[%rd147], %fd72;
	bra.uni 	LBB0_173;
LBB0_165:
	add.s64 	%rd88, %rd2, %rd17;
	setp.ne.s32 	%p334, %r19, 0;
	@%p334 bra 	LBB0_169;
	bra.uni 	LBB0_166;
LBB0_169:
	st.global.u32 	[%rd88], %rd269;
	setp.eq.s32 	%p351, %r19, 1;
	setp.lt.s64 	%p352, %rd269, 0;
	setp.gt.s64 	%p353, %rd269, -1;
	setp.lt.u64 	%p354, %rd269, 2;
	selp.u32 	%r145, -1, 0, %p354;
	selp.u32 	%r146, -1, 0, %p353;
	selp.b32 	%r147, %r146, %r145, %p352;
	selp.b32 	%r148, %r147, %r145, %p351;
	and.b32  	%r149, %r148, 1;
	setp.eq.b32 	%p371, %r149, 1;
	bra.uni 	LBB0_170;
LBB0_64:
	setp.ltu.f64 	%p213, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p214, %fd42, 0d43F0000000000000;
	or.pred  	%p215, %p213, %p214;
	setp.neu.f64 	%p216, %fd126, 0d0000000000000000;
	or.pred  	%p217, %p215, %p216;
	@!%p217 bra 	LBB0_131;
	bra.uni 	LBB0_130;
LBB0_130:
	mov.u32 	%r101, -2147483648;
	st.global.u32 	[%rd64], %r101;
	setp.nan.f64 	%p223, %fd42, %fd42;
	mov.b64 	%rd183, %fd42;
	cvt.u32.u64 	%r102, %rd183;
	setp.eq.s32 	%p224, %r102, 1954;
	and.pred  	%p225, %p223, %p224;
	setp.nan.f64 	%p226, %fd126, %fd126;
	mov.b64 	%rd184, %fd126;
	cvt.u32.u64 	%r103, %rd184;
	setp.eq.s32 	%p227, %r103, 1954;
	and.pred  	%p228, %p226, %p227;
	or.pred  	%p371, %p225, %p228;
	mov.pred 	%p222, 0;
	mov.u32 	%r19, 0;
	@!%p222 bra 	LBB0_170;
	bra.uni 	LBB0_132;
LBB0_111:
	setp.eq.s32 	%p262, %r19, 0;
	@%p262 bra 	LBB0_113;
	setp.eq.s32 	%p263, %r19, 1;
	setp.lt.s64 	%p264, %rd269, 0;
	and.pred  	%p265, %p263, %p264;
	neg.s64 	%rd189, %rd269;
	selp.b64 	%rd190, %rd189, %rd269, %p265;
	setp.lt.u64 	%p266, %rd190, 9007199254740992;
	and.b64  	%rd191, %rd190, 2047;
	setp.eq.s64 	%p267, %rd191, 0;
	and.b64  	%rd192, %rd190, -4096;
	or.b64  	%rd193, %rd192, 2048;
	selp.b64 	%rd194, %rd190, %rd193, %p267;
	selp.b64 	%rd195, %rd190, %rd194, %p266;
	cvt.rn.f64.u64 	%fd108, %rd195;
	neg.f64 	%fd109, %fd108;
	selp.f64 	%fd42, %fd109, %fd108, %p265;
LBB0_113:
	mov.b64 	%rd51, %fd42;
	and.b64  	%rd52, %rd51, 9223372036854775807;
	setp.lt.u64 	%p268, %rd52, 9218868437227405313;
	@%p268 bra 	LBB0_115;
	setp.nan.f64 	%p275, %fd42, %fd42;
	cvt.u32.u64 	%r123, %rd51;
	setp.eq.s32 	%p276, %r123, 1954;
	selp.b16 	%rs16, 32738, 32704, %p276;
	selp.b16 	%rs17, %rs16, 32704, %p275;
	st.global.u16 	[%rd50], %rs17;
	bra.uni 	LBB0_173;
LBB0_97:
	setp.eq.s32 	%p285, %r19, 0;
	@%p285 bra 	LBB0_99;
	setp.eq.s32 	%p286, %r19, 1;
	setp.lt.s64 	%p287, %rd269, 0;
	and.pred  	%p288, %p286, %p287;
	neg.s64 	%rd212, %rd269;
	selp.b64 	%rd213, %rd212, %rd269, %p288;
	setp.lt.u64 	%p289, %rd213, 9007199254740992;
	and.b64  	%rd214, %rd213, 2047;
	setp.eq.s64 	%p290, %rd214, 0;
	and.b64  	%rd215, %rd213, -4096;
	or.b64  	%rd216, %rd215, 2048;
	selp.b64 	%rd217, %rd213, %rd216, %p290;
	selp.b64 	%rd218, %rd213, %rd217, %p289;
	cvt.rn.f64.u64 	%fd110, %rd218;
	neg.f64 	%fd111, %fd110;
	selp.f64 	%fd42, %fd111, %fd110, %p288;
LBB0_99:
	mov.b64 	%rd43, %fd42;
	and.b64  	%rd44, %rd43, 9223372036854775807;
	setp.lt.u64 	%p291, %rd44, 9218868437227405313;
	@%p291 bra 	LBB0_101;
	setp.nan.f64 	%p298, %fd42, %fd42;
	cvt.u32.u64 	%r130, %rd43;
	setp.eq.s32 	%p299, %r130, 1954;
	selp.b16 	%rs19, 32674, 32256, %p299;
	selp.b16 	%rs20, %rs19, 32256, %p298;
	st.global.u16 	[%rd42], %rs20;
	bra.uni 	LBB0_173;
LBB0_134:
	setp.ltu.f64 	%p192, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p193, %fd42, 0d43F0000000000000;
	or.pred  	%p194, %p192, %p193;
	setp.neu.f64 	%p195, %fd126, 0d0000000000000000;
	or.pred  	%p196, %p194, %p195;
	@!%p196 bra 	LBB0_136;
	bra.uni 	LBB0_135;
LBB0_135:
	mov.u64 	%rd178, -9223372036854775808;
	st.global.u64 	[%rd68], %rd178;
	setp.nan.f64 	%p202, %fd42, %fd42;
	mov.b64 	%rd179, %fd42;
	cvt.u32.u64 	%r92, %rd179;
	setp.eq.s32 	%p203, %r92, 1954;
	and.pred  	%p204, %p202, %p203;
	setp.nan.f64 	%p205, %fd126, %fd126;
	mov.b64 	%rd180, %fd126;
	cvt.u32.u64 	%r93, %rd180;
	setp.eq.s32 	%p206, %r93, 1954;
	and.pred  	%p207, %p205, %p206;
	or.pred  	%p371, %p204, %p207;
	mov.pred 	%p201, 0;
	mov.u32 	%r19, 0;
	@!%p201 bra 	LBB0_170;
	bra.uni 	LBB0_137;
LBB0_172:
	setp.eq.s32 	%p325, %r19, 1;
	cvt.rn.f64.s64 	%fd114, %rd269;
	setp.eq.s32 	%p326, %r19, 0;
	cvt.rn.f64.u64 	%fd115, %rd269;
	selp.f64 	%fd116, %fd42, %fd115, %p326;
	selp.f64 	%fd117, %fd114, %fd116, %p325;
	st.global.f64 	[%rd40], %fd117;
	bra.uni 	LBB0_173;
LBB0_92:
	setp.eq.s32 	%p308, %r19, 0;
	@%p308 bra 	LBB0_94;
	setp.eq.s32 	%p309, %r19, 1;
	setp.lt.s64 	%p310, %rd269, 0;
	and.pred  	%p311, %p309, %p310;
	neg.s64 	%rd235, %rd269;
	selp.b64 	%rd236, %rd235, %rd269, %p311;
	setp.lt.u64 	%p312, %rd236, 9007199254740992;
	and.b64  	%rd237, %rd236, 2047;
	setp.eq.s64 	%p313, %rd237, 0;
	and.b64  	%rd238, %rd236, -4096;
	or.b64  	%rd239, %rd238, 2048;
	selp.b64 	%rd240, %rd236, %rd239, %p313;
	selp.b64 	%rd241, %rd236, %rd240, %p312;
	cvt.rn.f64.u64 	%fd112, %rd241;
	neg.f64 	%fd113, %fd112;
	selp.f64 	%fd42, %fd113, %fd112, %p311;
LBB0_94:
	setp.num.f64 	%p314, %fd42, %fd42;
	@%p314 bra 	LBB0_96;
	bra.uni 	LBB0_95;
LBB0_96:
	cvt.rn.f32.f64 	%f8, %fd42;
	st.global.f32 	[%rd41], %f8;
	abs.f32 	%f9, %f8;
	setp.eq.f32 	%p315, %f9, 0f7F800000;
	mov.b64 	%rd242, %fd42;
	and.b64  	%rd243, %rd242, 9218868437227405312;
	setp.eq.s64 	%p371, %rd243, 9218868437227405312;
	@%p315 bra 	LBB0_170;
	bra.uni 	LBB0_173;
LBB0_166:
	setp.ltu.f64 	%p335, %fd42, 0dC3E0000000000000;
	setp.geu.f64 	%p336, %fd42, 0d43F0000000000000;
	or.pred  	%p337, %p335, %p336;
	setp.neu.f64 	%p338, %fd126, 0d0000000000000000;
	or.pred  	%p339, %p337, %p338;
	@!%p339 bra 	LBB0_168;
	bra.uni 	LBB0_167;
LBB0_167:
	mov.u32 	%r142, -2147483648;
	st.global.u32 	[%rd88], %r142;
	setp.nan.f64 	%p345, %fd42, %fd42;
	mov.b64 	%rd252, %fd42;
	cvt.u32.u64 	%r143, %rd252;
	setp.eq.s32 	%p346, %r143, 1954;
	and.pred  	%p347, %p345, %p346;
	setp.nan.f64 	%p348, %fd126, %fd126;
	mov.b64 	%rd253, %fd126;
	cvt.u32.u64 	%r144, %rd253;
	setp.eq.s32 	%p349, %r144, 1954;
	and.pred  	%p350, %p348, %p349;
	or.pred  	%p371, %p347, %p350;
	mov.pred 	%p344, 0;
	mov.u32 	%r19, 0;
	@!%p344 bra 	LBB0_170;
	bra.uni 	LBB0_169;
LBB0_131:
	setp.lt.f64 	%p219, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd181, %fd42;
	cvt.rzi.u64.f64 	%rd182, %fd42;
	selp.b32 	%r19, 1, 2, %p219;
	selp.b64 	%rd269, %rd181, %rd182, %p219;
	mov.u32 	%r99, 0;
	st.global.u32 	[%rd64], %r99;
	setp.eq.s32 	%p220, %r19, 1;
	cvt.rn.f64.s64 	%fd96, %rd269;
	setp.eq.s32 	%p221, %r19, 0;
	cvt.rn.f64.u64 	%fd97, %rd269;
	selp.f64 	%fd98, 0d0000000000000000, %fd97, %p221;
	selp.f64 	%fd99, %fd96, %fd98, %p220;
	setp.eq.f64 	%p11, %fd99, %fd42;
	mov.pred 	%p371, 0;
	@!%p11 bra 	LBB0_170;
	bra.uni 	LBB0_132;
LBB0_115:
	setp.eq.s64 	%p269, %rd52, 9218868437227405312;
	mov.u64 	%rd273, 32640;
	@%p269 bra 	LBB0_121;
	shr.u64 	%rd198, %rd52, 52;
	cvt.u32.u64 	%r22, %rd198;
	setp.lt.u32 	%p270, %r22, 889;
	mov.u64 	%rd273, 0;
	@%p270 bra 	LBB0_121;
	setp.lt.u32 	%p271, %r22, 897;
	@%p271 bra 	LBB0_119;
	add.s64 	%rd272, %rd52, -4035225266123964416;
	bra.uni 	LBB0_120;
LBB0_101:
	setp.eq.s64 	%p292, %rd44, 9218868437227405312;
	mov.u64 	%rd271, 31744;
	@%p292 bra 	LBB0_107;
	shr.u64 	%rd221, %rd44, 52;
	cvt.u32.u64 	%r21, %rd221;
	setp.lt.u32 	%p293, %r21, 998;
	mov.u64 	%rd271, 0;
	@%p293 bra 	LBB0_107;
	setp.lt.u32 	%p294, %r21, 1009;
	@%p294 bra 	LBB0_105;
	add.s64 	%rd270, %rd44, -4539628424389459968;
	bra.uni 	LBB0_106;
LBB0_136:
	setp.lt.f64 	%p198, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd175, %fd42;
	cvt.rzi.u64.f64 	%rd176, %fd42;
	selp.b32 	%r19, 1, 2, %p198;
	selp.b64 	%rd269, %rd175, %rd176, %p198;
	mov.u64 	%rd177, 0;
	st.global.u64 	[%rd68], %rd177;
	setp.eq.s32 	%p199, %r19, 1;
	cvt.rn.f64.s64 	%fd92, %rd269;
	setp.eq.s32 	%p200, %r19, 0;
	cvt.rn.f64.u64 	%fd93, %rd269;
	selp.f64 	%fd94, 0d0000000000000000, %fd93, %p200;
	selp.f64 	%fd95, %fd92, %fd94, %p199;
	setp.eq.f64 	%p16, %fd95, %fd42;
	mov.pred 	%p371, 0;
	@!%p16 bra 	LBB0_170;
	bra.uni 	LBB0_137;
LBB0_168:
	setp.lt.f64 	%p341, %fd42, 0d43E0000000000000;
	cvt.rzi.s64.f64 	%rd250, %fd42;
	cvt.rzi.u64.f64 	%rd251, %fd42;
	selp.b32 	%r19, 1, 2, %p341;
	selp.b64 	%rd269, %rd250, %rd251, %p341;
	mov.u32 	%r140, 0;
	st.global.u32 	[%rd88], %r140;
	setp.eq.s32 	%p342, %r19, 1;
	cvt.rn.f64.s64 	%fd118, %rd269;
	setp.eq.s32 	%p343, %r19, 0;
	cvt.rn.f64.u64 	%fd119, %rd269;
	selp.f64 	%fd120, 0d0000000000000000, %fd119, %p343;
	selp.f64 	%fd121, %fd118, %fd120, %p342;
	setp.eq.f64 	%p31, %fd121, %fd42;
	mov.pred 	%p371, 0;
	@!%p31 bra 	LBB0_170;
	bra.uni 	LBB0_169;
LBB0_119:
	and.b64  	%rd199, %rd51, 4503599627370495;
	or.b64  	%rd272, %rd199, 4503599627370496;
LBB0_120:
	setp.gt.u32 	%p272, %r22, 896;
	mov.u32 	%r119, 942;
	sub.s32 	%r120, %r119, %r22;
	selp.b32 	%r121, 45, %r120, %p272;
	add.s32 	%r122, %r121, -1;
	shr.u64 	%rd200, %rd272, %r121;
	and.b64  	%rd201, %rd200, 1;
	mov.u64 	%rd202, -1;
	shl.b64 	%rd203, %rd202, %r122;
	not.b64 	%rd204, %rd203;
	add.s64 	%rd205, %rd272, %rd204;
	add.s64 	%rd206, %rd205, %rd201;
	shr.u64 	%rd273, %rd206, %r121;
LBB0_121:
	shr.u64 	%rd207, %rd51, 48;
	and.b64  	%rd208, %rd207, 32768;
	or.b64  	%rd209, %rd273, %rd208;
	st.global.u16 	[%rd50], %rd209;
	setp.lt.u64 	%p274, %rd273, 32640;
	or.pred  	%p371, %p269, %p274;
	bra.uni 	LBB0_170;
LBB0_105:
	and.b64  	%rd222, %rd43, 4503599627370495;
	or.b64  	%rd270, %rd222, 4503599627370496;
LBB0_106:
	setp.gt.u32 	%p295, %r21, 1008;
	mov.u32 	%r126, 1051;
	sub.s32 	%r127, %r126, %r21;
	selp.b32 	%r128, 42, %r127, %p295;
	add.s32 	%r129, %r128, -1;
	shr.u64 	%rd223, %rd270, %r128;
	and.b64  	%rd224, %rd223, 1;
	mov.u64 	%rd225, -1;
	shl.b64 	%rd226, %rd225, %r129;
	not.b64 	%rd227, %rd226;
	add.s64 	%rd228, %rd270, %rd227;
	add.s64 	%rd229, %rd228, %rd224;
	shr.u64 	%rd271, %rd229, %r128;
LBB0_107:
	shr.u64 	%rd230, %rd43, 48;
	and.b64  	%rd231, %rd230, 32768;
	or.b64  	%rd232, %rd271, %rd231;
	st.global.u16 	[%rd42], %rd232;
	setp.lt.u64 	%p297, %rd271, 31744;
	or.pred  	%p371, %p292, %p297;
LBB0_170:
	@%p371 bra 	LBB0_173;
	bra.uni 	LBB0_171;
LBB0_173:
	add.s64 	%rd268, %rd268, %rd6;
	add.s64 	%rd18, %rd18, %rd8;
	add.s64 	%rd17, %rd17, %rd10;
	add.s64 	%rd16, %rd16, %rd12;
	add.s64 	%rd15, %rd15, %rd14;
	setp.lt.u64 	%p355, %rd268, %rd97;
	@%p355 bra 	LBB0_2;
	bra.uni 	LBB0_174;
LBB0_33:
	mov.b32 	%r60, %f1;
	and.b32  	%r61, %r60, 2143289343;
	setp.eq.s32 	%p76, %r61, 2139096994;
	selp.f64 	%fd42, 0d7FF00000000007A2, 0d7FF8000000000000, %p76;
	bra.uni 	LBB0_34;
LBB0_81:
	cvt.u32.u64 	%r69, %rd263;
	setp.eq.s32 	%p129, %r69, 1954;
	selp.b32 	%r70, 2143291298, 2143289344, %p129;
	st.global.u32 	[%rd261], %r70;
	bra.uni 	LBB0_156;
LBB0_157:
	cvt.u32.u64 	%r72, %rd262;
	setp.eq.s32 	%p136, %r72, 1954;
	selp.b32 	%r73, 2143291298, 2143289344, %p136;
	st.global.u32 	[%rd261+4], %r73;
	mov.pred 	%p370, -1;
	bra.uni 	LBB0_160;
LBB0_95:
	mov.b64 	%rd244, %fd42;
	cvt.u32.u64 	%r133, %rd244;
	setp.eq.s32 	%p316, %r133, 1954;
	selp.b32 	%r134, 2143291298, 2143289344, %p316;
	st.global.u32 	[%rd41], %r134;
	bra.uni 	LBB0_173;
LBB0_138:
	mov.u16 	%rs11, 0;
	st.global.u8 	[%rd72], %rs11;
	bra.uni 	LBB0_171;
LBB0_146:
	mov.u32 	%r80, 0;
	st.global.u32 	[%rd78], %r80;
	bra.uni 	LBB0_171;
LBB0_162:
	st.global.u8 	[%rd85], %rs22;
	bra.uni 	LBB0_171;
LBB0_151:
	mov.u64 	%rd168, 0;
	st.global.u64 	[%rd81], %rd168;
	bra.uni 	LBB0_171;
LBB0_143:
	mov.u16 	%rs9, 0;
	st.global.u16 	[%rd75], %rs9;
	bra.uni 	LBB0_171;
LBB0_122:
	mov.u16 	%rs15, 0;
	st.global.u8 	[%rd58], %rs15;
	bra.uni 	LBB0_171;
LBB0_127:
	mov.u16 	%rs13, 0;
	st.global.u16 	[%rd61], %rs13;
LBB0_171:
	atom.global.min.u64 	%rd254, [%rd1], %rd268;
LBB0_174:
	ret;
}
.visible .entry cudr_gather(
	.param .u64 cudr_gather_param_0,
	.param .u64 cudr_gather_param_1,
	.param .u64 cudr_gather_param_2,
	.param .u64 cudr_gather_param_3,
	.param .u64 cudr_gather_param_4
)
{
	.reg .pred 	%p<9>;
	.reg .b16 	%rs<3>;
	.reg .b32 	%r<6>;
	.reg .b64 	%rd<57>;
	ld.param.u64 	%rd26, [cudr_gather_param_0];
	mov.u32 	%r1, %ctaid.x;
	mov.u32 	%r2, %ntid.x;
	mul.wide.s32 	%rd31, %r1, %r2;
	mov.u32 	%r3, %tid.x;
	cvt.s64.s32 	%rd32, %r3;
	add.s64 	%rd56, %rd31, %rd32;
	setp.ge.u64 	%p1, %rd56, %rd26;
	@%p1 bra 	LBB1_14;
	ld.param.u64 	%rd27, [cudr_gather_param_1];
	ld.param.u64 	%rd28, [cudr_gather_param_4];
	cvta.to.global.u64 	%rd1, %rd28;
	ld.param.u64 	%rd29, [cudr_gather_param_3];
	cvta.to.global.u64 	%rd2, %rd29;
	ld.param.u64 	%rd30, [cudr_gather_param_2];
	cvta.to.global.u64 	%rd3, %rd30;
	cvt.s64.s32 	%rd4, %r2;
	mov.u32 	%r4, %nctaid.x;
	cvt.s64.s32 	%rd33, %r4;
	mul.lo.s64 	%rd6, %rd33, %rd4;
	shl.b64 	%rd55, %rd56, 3;
	shl.b64 	%rd8, %rd6, 3;
	shl.b64 	%rd54, %rd56, 2;
	shl.b64 	%rd10, %rd6, 2;
	shl.b64 	%rd53, %rd56, 1;
	shl.b64 	%rd12, %rd6, 1;
	shl.b64 	%rd52, %rd56, 4;
	shl.b64 	%rd14, %rd6, 4;
	setp.gt.s64 	%p3, %rd27, 3;
	setp.eq.s64 	%p6, %rd27, 1;
	setp.eq.s64 	%p7, %rd27, 2;
	setp.eq.s64 	%p4, %rd27, 4;
	bra.uni 	LBB1_2;
LBB1_12:
	shl.b64 	%rd47, %rd20, 4;
	add.s64 	%rd48, %rd3, %rd47;
	ld.global.u64 	%rd49, [%rd48];
	add.s64 	%rd50, %rd2, %rd52;
	st.global.u64 	[%rd50], %rd49;
	ld.global.u64 	%rd51, [%rd48+8];
	st.global.u64 	[%rd50+8], %rd51;
LBB1_13:
	add.s64 	%rd56, %rd56, %rd6;
	add.s64 	%rd55, %rd55, %rd8;
	add.s64 	%rd54, %rd54, %rd10;
	add.s64 	%rd53, %rd53, %rd12;
	add.s64 	%rd52, %rd52, %rd14;
	setp.lt.u64 	%p8, %rd56, %rd26;
	@%p8 bra 	LBB1_2;
	bra.uni 	LBB1_14;
LBB1_2:
	add.s64 	%rd34, %rd1, %rd55;
	ld.global.u64 	%rd20, [%rd34];
	setp.lt.s64 	%p2, %rd20, 0;
	@%p2 bra 	LBB1_13;
	@%p3 bra 	LBB1_7;
	@%p6 bra 	LBB1_11;
	@%p7 bra 	LBB1_6;
	bra.uni 	LBB1_12;
LBB1_6:
	shl.b64 	%rd37, %rd20, 1;
	add.s64 	%rd38, %rd3, %rd37;
	ld.global.u16 	%rs2, [%rd38];
	add.s64 	%rd39, %rd2, %rd53;
	st.global.u16 	[%rd39], %rs2;
	bra.uni 	LBB1_13;
LBB1_7:
	@%p4 bra 	LBB1_10;
	setp.ne.s64 	%p5, %rd27, 8;
	@%p5 bra 	LBB1_12;
	shl.b64 	%rd43, %rd20, 3;
	add.s64 	%rd44, %rd3, %rd43;
	ld.global.u64 	%rd45, [%rd44];
	add.s64 	%rd46, %rd2, %rd55;
	st.global.u64 	[%rd46], %rd45;
	bra.uni 	LBB1_13;
LBB1_11:
	add.s64 	%rd35, %rd3, %rd20;
	ld.global.u8 	%rs1, [%rd35];
	add.s64 	%rd36, %rd2, %rd56;
	st.global.u8 	[%rd36], %rs1;
	bra.uni 	LBB1_13;
LBB1_10:
	shl.b64 	%rd40, %rd20, 2;
	add.s64 	%rd41, %rd3, %rd40;
	ld.global.u32 	%r5, [%rd41];
	add.s64 	%rd42, %rd2, %rd54;
	st.global.u32 	[%rd42], %r5;
	bra.uni 	LBB1_13;
LBB1_14:
	ret;
}
.visible .entry cudr_scatter(
	.param .u64 cudr_scatter_param_0,
	.param .u64 cudr_scatter_param_1,
	.param .u64 cudr_scatter_param_2,
	.param .u64 cudr_scatter_param_3,
	.param .u64 cudr_scatter_param_4,
	.param .u64 cudr_scatter_param_5
)
{
	.reg .pred 	%p<10>;
	.reg .b16 	%rs<3>;
	.reg .b32 	%r<6>;
	.reg .b64 	%rd<74>;
	ld.param.u64 	%rd35, [cudr_scatter_param_0];
	mov.u32 	%r1, %ctaid.x;
	mov.u32 	%r2, %ntid.x;
	mul.wide.s32 	%rd41, %r1, %r2;
	mov.u32 	%r3, %tid.x;
	cvt.s64.s32 	%rd42, %r3;
	add.s64 	%rd72, %rd41, %rd42;
	setp.ge.u64 	%p1, %rd72, %rd35;
	@%p1 bra 	LBB2_16;
	ld.param.u64 	%rd37, [cudr_scatter_param_3];
	ld.param.u64 	%rd36, [cudr_scatter_param_1];
	ld.param.u64 	%rd38, [cudr_scatter_param_5];
	cvta.to.global.u64 	%rd1, %rd38;
	ld.param.u64 	%rd39, [cudr_scatter_param_4];
	cvta.to.global.u64 	%rd2, %rd39;
	ld.param.u64 	%rd40, [cudr_scatter_param_2];
	cvta.to.global.u64 	%rd3, %rd40;
	cvt.s64.s32 	%rd4, %r2;
	mov.u32 	%r4, %nctaid.x;
	cvt.s64.s32 	%rd43, %r4;
	mul.lo.s64 	%rd6, %rd43, %rd4;
	shl.b64 	%rd44, %rd72, 3;
	add.s64 	%rd71, %rd1, %rd44;
	shl.b64 	%rd8, %rd6, 3;
	mul.lo.s64 	%rd45, %rd37, %rd72;
	shl.b64 	%rd46, %rd45, 3;
	add.s64 	%rd70, %rd3, %rd46;
	mul.lo.s64 	%rd47, %rd37, %rd43;
	mul.lo.s64 	%rd10, %rd47, %rd4;
	shl.b64 	%rd11, %rd10, 3;
	shl.b64 	%rd48, %rd45, 2;
	add.s64 	%rd69, %rd3, %rd48;
	shl.b64 	%rd13, %rd10, 2;
	shl.b64 	%rd49, %rd45, 1;
	add.s64 	%rd68, %rd3, %rd49;
	shl.b64 	%rd15, %rd10, 1;
	add.s64 	%rd67, %rd3, %rd45;
	shl.b64 	%rd50, %rd45, 4;
	add.s64 	%rd51, %rd50, %rd3;
	add.s64 	%rd66, %rd51, 8;
	shl.b64 	%rd18, %rd10, 4;
	setp.gt.s64 	%p4, %rd36, 3;
	setp.eq.s64 	%p7, %rd36, 1;
	setp.eq.s64 	%p8, %rd36, 2;
	setp.eq.s64 	%p5, %rd36, 4;
	bra.uni 	LBB2_2;
LBB2_14:
	ld.global.u64 	%rd62, [%rd66+-8];
	shl.b64 	%rd63, %rd27, 4;
	add.s64 	%rd64, %rd2, %rd63;
	st.global.u64 	[%rd64], %rd62;
	ld.global.u64 	%rd65, [%rd66];
	st.global.u64 	[%rd64+8], %rd65;
LBB2_15:
	add.s64 	%rd72, %rd72, %rd6;
	add.s64 	%rd71, %rd71, %rd8;
	add.s64 	%rd70, %rd70, %rd11;
	add.s64 	%rd69, %rd69, %rd13;
	add.s64 	%rd68, %rd68, %rd15;
	add.s64 	%rd67, %rd67, %rd10;
	add.s64 	%rd66, %rd66, %rd18;
	setp.lt.u64 	%p9, %rd72, %rd35;
	@%p9 bra 	LBB2_2;
	bra.uni 	LBB2_16;
LBB2_2:
	mov.u64 	%rd52, 0;
	cvta.to.global.u64 	%rd53, %rd52;
	setp.eq.s64 	%p2, %rd1, %rd53;
	mov.u64 	%rd27, %rd72;
	@%p2 bra 	LBB2_4;
	ld.global.u64 	%rd27, [%rd71];
LBB2_4:
	setp.lt.s64 	%p3, %rd27, 0;
	@%p3 bra 	LBB2_15;
	@%p4 bra 	LBB2_9;
	@%p7 bra 	LBB2_13;
	@%p8 bra 	LBB2_8;
	bra.uni 	LBB2_14;
LBB2_8:
	ld.global.u16 	%rs2, [%rd68];
	shl.b64 	%rd55, %rd27, 1;
	add.s64 	%rd56, %rd2, %rd55;
	st.global.u16 	[%rd56], %rs2;
	bra.uni 	LBB2_15;
LBB2_9:
	@%p5 bra 	LBB2_12;
	setp.ne.s64 	%p6, %rd36, 8;
	@%p6 bra 	LBB2_14;
	ld.global.u64 	%rd59, [%rd70];
	shl.b64 	%rd60, %rd27, 3;
	add.s64 	%rd61, %rd2, %rd60;
	st.global.u64 	[%rd61], %rd59;
	bra.uni 	LBB2_15;
LBB2_13:
	ld.global.u8 	%rs1, [%rd67];
	add.s64 	%rd54, %rd2, %rd27;
	st.global.u8 	[%rd54], %rs1;
	bra.uni 	LBB2_15;
LBB2_12:
	ld.global.u32 	%r5, [%rd69];
	shl.b64 	%rd57, %rd27, 2;
	add.s64 	%rd58, %rd2, %rd57;
	st.global.u32 	[%rd58], %r5;
	bra.uni 	LBB2_15;
LBB2_16:
	ret;
}
)ptx"
