# Instructions, valid and not, for comparing the CPU device's verdicts with those of ptxas.

# Every choice of one part from each argument. "" leaves a part out.
spellings <- function(...) {
  parts <- lapply(list(...), function(choices) {
    words <- strsplit(paste0(choices, "|"), "|", fixed = TRUE)[[1]]
    ifelse(nzchar(words), paste0(".", words), "")
  })
  sub("^\\.", "", do.call(paste0, expand.grid(parts, stringsAsFactors = FALSE)))
}

type_bits <- function(type) as.numeric(sub("^[a-z]+", "", sub("^e4m3|^e5m2", "f8", type)))

# `operands` has a letter for each: T and U for the instruction's last two types, W for twice T,
# and p, h, r, d or q for a predicate or 16, 32, 64 or 128 bits. Anything else is copied.
with_operands <- function(texts, operands) {
  size_of <- function(type) type_bits(sub("x2$", "", type)) * ifelse(endsWith(type, "x2"), 2, 1)
  holder <- function(bits) c("h", "r", "d", "q")[findInterval(bits, c(0, 32, 64, 128))]
  vapply(texts, USE.NAMES = FALSE, FUN.VALUE = "", function(text) {
    words <- strsplit(text, ".", fixed = TRUE)[[1]]
    types <- grep("^(pred|(b|u|s|f|bf|tf)[0-9]+(x2)?|e[45]m[23](x2)?)$", words[-1], value = TRUE)
    bits <- size_of(sub("pred", "b1", types))
    holders <- c(ifelse(bits == 1, "p", holder(bits)), "r", "r")
    shape <- chartr("TUW", paste0(holders[1], holders[2], holder(2 * c(bits, 32)[1])), operands)
    paste0(text, " ", gsub("\\b([phrdq])\\b", "%\\1", shape), ";")
  })
}

each_with <- function(texts, ...) unlist(lapply(c(...), with_operands, texts = texts))

any_type <- paste0(
  "pred|b8|b16|b32|b64|u8|u16|u32|u64|s8|s16|s32|s64|", "f16|f16x2|bf16|bf16x2|f32|f64"
)
float_type <- "f16|f16x2|bf16|bf16x2|f32|f64"
word_type <- "b16|b32|b64|u16|u32|u64|s16|s32|s64"
any_rounding <- "|rn|rz|rm|rp"

arithmetic_instructions <- function() {
  flags <- function(op, ...) spellings(op, ..., "|ftz", "|sat", any_type)
  c(
    with_operands(flags("add|sub|mul|div|rem", "|rn|rp|lo|hi|cc|approx|full"), "T, T, T"),
    with_operands(flags("mad|fma|sad", "|rn|rm|lo|hi", "|relu|cc"), "T, T, T, T"),
    with_operands(spellings("addc|subc|mul24", "|lo|hi", "|cc", any_type), "T, T, T"),
    with_operands(spellings("madc|mad24", "|lo|hi", "|cc|sat", any_type), "T, T, T, T"),
    with_operands(spellings("mul", "wide", word_type), "W, T, T"),
    with_operands(spellings("mad", "wide", word_type), "W, T, T, W"),
    with_operands(flags("min|max", "|NaN|relu", "|xorsign.abs|abs"), "T, T, T"),
    with_operands(spellings("and|or|xor|copysign", any_type), "T, T, T"),
    with_operands(flags("abs|neg|not|cnot|brev|mov"), "T, T"),
    with_operands(
      spellings("rcp|sqrt|rsqrt|sin|cos|lg2|ex2|tanh", "|rn|rz|approx", "|ftz", float_type), "T, T"
    ),
    with_operands(spellings("shl|shr|szext|bmsk", "|clamp|wrap", any_type), "T, T, r"),
    with_operands(spellings("popc|clz|bfind", "|shiftamt", any_type), "r, T"),
    with_operands(spellings("bfe|fns|prmt|shf.l.wrap|shf.r", any_type), "T, T, r, r"),
    with_operands(spellings("bfi", any_type), "T, T, T, r, r"),
    with_operands(spellings("lop3", "|and|or|xor", "b32|u32"), "r, r, r, r, 0x6B"),
    with_operands(spellings("lop3", "|and|or|xor", "b32"), "r|p, r, r, r, 0x6B, !p"),
    with_operands(spellings("dp4a|dp2a", "|lo", "u32|s32|b32", "u32|s32"), "r, r, r, r"),
    with_operands(spellings("testp", "|finite|normal", any_type), "p, T"),
    with_operands(spellings("selp", any_type), "T, T, T, p"),
    with_operands(spellings("slct", "|ftz", any_type, "s32|u32|f32|f64"), "T, T, T, U"),
    with_operands(spellings("setp", "|eq|lt|lo|ltu|nan", "|ftz", any_type), "p, T, T"),
    with_operands(spellings("setp", "ne", "and|xor", any_type), "p|p, T, T, !p"),
    with_operands(spellings("set", "eq|ge|num", "|ftz", any_type, any_type), "T, U, U")
  )
}

conversion_instructions <- function() {
  types <- "u8|u32|u64|s8|s16|s32|b32|f16|bf16|f32|f64"
  packed <- "f16|f16x2|bf16|bf16x2|tf32|e4m3x2|e5m2x2"
  special <- spellings(
    "cvt", "|rn|rz|rm|rna", "|relu", "|satfinite", packed, paste0("f32|", packed)
  )
  c(
    with_operands(spellings("cvt", "|rn|rm|rzi", "|ftz", "|sat", types, types), "T, U"),
    with_operands(special, "T, U"),
    with_operands(grep("f32$", special, value = TRUE), "T, U, U"),
    with_operands(spellings("cvt.pack", "|sat", "u16|s16|u8|s4", "s32|u32"), "r, r, r"),
    with_operands(spellings("cvt.pack.sat", "u16|u8|s4|u2", "s32.b32"), "r, r, r, r")
  )
}

memory_instructions <- function() {
  space <- "|global|shared|local|const"
  order <- paste0(
    "|weak|volatile|relaxed|gpu|",
    "relaxed.gpu|acquire.cta|release.sys|acq_rel.gpu|mmio.relaxed.sys"
  )
  hint <- "|ca|cg|lu|cv|wb|nc|nc.cs|nc.cv|L1::evict_last|cg.L1::evict_last|L2::128B"
  update <- "add|add.noftz|min|inc|and|exch"
  c(
    with_operands(spellings("ld", order, space, hint, "u32"), "T, [d]"),
    with_operands(spellings("st", order, space, hint, "u32"), "[d], T"),
    with_operands(spellings("ld|ldu", "|global|shared", any_type), "T, [d]"),
    with_operands(spellings("ld", space, "u32"), "T, [r]"),
    with_operands(spellings("ld|ldu", "v2", any_type), "{T, T}, [d+8]"),
    with_operands(spellings("st", "v4", any_type), "[d], {T, T, T, T}"),
    with_operands(spellings("atom", space, update, any_type), "T, [d], T"),
    with_operands(spellings("atom", order, "cas", any_type), "T, [d], T, T"),
    with_operands(spellings("red", order, update, "b32|u32|s64|f16|f64"), "[d], T"),
    with_operands(spellings("cvta", "|to", space, "u32|u64|b64"), "T, T"),
    with_operands(spellings("isspacep", space), "p, d"),
    with_operands(spellings("membar|fence", "|sc|acq_rel|acquire", "|cta|gl|gpu|sys"), ""),
    with_operands(spellings("ld", order, "|global|shared", "|v2", "b128"), "q, [d]"),
    with_operands(spellings("st", order, "|global|shared", "b128"), "[d], q"),
    with_operands(spellings("ld", "|global|shared", "L2::cache_hint", "u32"), "r, [d], d"),
    with_operands(spellings("ld", "shared::cta|L2::64B|L2::256B|L1::no_allocate", "u32"), "r, [d]"),
    with_operands(spellings("atom", "|cta|relaxed|shared::cta", "add.u32|min.s64"), "T, [d], T"),
    with_operands(spellings("atom", "|global|shared", "add.L2::cache_hint.u32"), "r, [d], r, d"),
    with_operands(spellings("cvta", "|to", "param|param::entry|shared::cta", "u64"), "d, d"),
    with_operands(spellings("isspacep", "param|param::entry|shared::cta"), "p, d"),
    with_operands(spellings("membar|fence", "proxy", "|alias"), ""),
    "ldu.b128 %q, [%d];", "atom.exch.b128 %q, [%d], %q;"
  )
}

cache_instructions <- function() {
  levels <- "|L1|L2|L2::evict_last|L2::evict_normal|L2::evict_first"
  hints <- spellings("prefetch|prefetchu|applypriority|discard", "|global|local|shared", levels)
  policies <- spellings(
    "createpolicy", "fractional|range|cvt", "|global", levels, "|L2::evict_unchanged", "b64"
  )
  c(
    each_with(hints, "[d]", "[d], 64", "[d], 128"),
    each_with(policies, "d", "d, d", "d, 0.5", "d, 2.0", "d, [d], 4, r")
  )
}

async_instructions <- function() {
  space <- "|shared|shared::cta"
  copies <- spellings(
    "cp.async", "ca|cg", "shared.global|shared::cta.global|global.shared",
    "|L2::128B|L2::cache_hint"
  )
  arrivals <- spellings(
    "mbarrier", "arrive|arrive_drop", "|noComplete", "|release", "|cta", space, "b64"
  )
  tests <- spellings("mbarrier.test_wait", "|parity", "|acquire", "|cta", space, "b64")
  c(
    each_with(copies, paste0("[r], [d], ", c("4", "12", "16", "16, 8", "4, 8", "16, p", "16, d"))),
    each_with(spellings("cp.async", "commit_group|wait_group|wait_all"), "", "1", "r"),
    each_with(spellings("cp.async.mbarrier.arrive", "|noinc", space, "b64"), "[d]"),
    each_with(spellings("mbarrier", "init|inval", space, "b64"), "[d]", "[d], r"),
    each_with(arrivals, "d, [d]", "_, [d]", "d, [d], 1"),
    each_with(tests, "p, [d], d", "p, [d], r"),
    "mbarrier.pending_count.b64 %r, %d;"
  )
}

control_instructions <- function() {
  c(
    each_with(
      spellings("alloca", "u32|u64|b64"), "T, T", "_, T", "T, 8, 16", "T, T, 3", "T, T, r",
      "T, T, 16777216"
    ),
    each_with(spellings("stacksave|stackrestore", "u32|u64|b64"), "T", "r", "5"),
    each_with(spellings("pmevent", "|mask"), "r", "15", "16", "65536"),
    each_with(spellings("ret|exit|trap|brkpt", "|uni"), "", "r"),
    "nanosleep.u32 %r;", "activemask.b32 %r;", "{ l: bra l; }", "{ l: bra l+4; }",
    "{ t: .branchtargets l; brx.idx %r, t; l: }"
  )
}

special_register_instructions <- function() {
  names <- c(
    "tid.x", "tid.w", "tid", "nctaid.z", "laneid", "laneid+4", "laneid[1]", "laneid.x", "warpid",
    "nwarpid", "smid", "nsmid", "gridid", "lanemask_eq", "clock", "clock_hi", "clock64", "clock.x",
    "globaltimer", "globaltimer_lo", "globaltimer_hi", "pm0", "pm7", "pm8", "pm0_64", "pm7_64",
    "envreg0", "envreg1", "envreg31", "envreg32", "envreg03", "dynamic_smem_size",
    "total_smem_size", "reserved_smem_offset_begin", "reserved_smem_offset_cap",
    "reserved_smem_offset_1", "current_graph_exec", "clusterid.x"
  )
  moves <- c(
    "mov.u16 %h, %", "mov.u32 %r, %", "mov.u64 %d, %", "mov.u32 %r, !%", "cvt.u32.u16 %r, %"
  )
  c(outer(moves, paste0(names, ";"), paste0), "mov.v4.u32 {%r, %r, %r, %r}, %tid;")
}

video_instructions <- function() {
  types <- "u32|s32"
  packed <- function(width) {
    paste(paste0("v", c("add", "sub", "avrg", "absdiff", "min", "max"), width), collapse = "|")
  }
  scalar <- spellings("vadd|vsub|vabsdiff|vmin|vmax", types, types, types, "|sat")
  shifts <- spellings("vshl|vshr", types, types, "u32", "|sat", "clamp|wrap")
  products <- spellings("vmad", types, types, types, "|po", "|sat", "|shr7|shr15")
  c(
    with_operands(spellings(packed(2), types, types, types, "|sat|add"), "r, r, r, r"),
    with_operands(spellings(packed(4), types, types, types, "|sat|add"), "r.b310, r.b7250, r, r"),
    with_operands(spellings("vset2|vset4", types, types, "eq|lt|ge", "|add"), "r, r, r, r"),
    with_operands(spellings("vset", types, types, "ne|le|gt"), "r, r.b1, r.h1"),
    each_with(c(scalar, shifts), "r, r, r", "r.b2, r.h0, r.b3, r"),
    with_operands(paste0(c(scalar, shifts), c(".add", ".min", ".max", ".add")), "r, r.h1, r.b0, r"),
    each_with(products, "r, r, r, r", "r, -r.h1, r.b2, r", "r, r.b0, r.h0, -r"),
    each_with(
      c("vmad.s32.s32.s32", "vadd.s32.s32.s32.add"), "r, -r, -r, -r", "r, -r, r, -r", "-r, r, r, r",
      "r.b0, r, r, r", "r, r, r, r.b0"
    )
  )
}

# How many registers hold a matrix of `count` elements.
fragment_size <- function(count, type) count / 32 * type_bits(type) / pmax(type_bits(type), 32)

fragment_text <- function(size, type) {
  holder <- ifelse(type == "f64", "%d", "%r")
  paste0("{", strrep(paste0(holder, ", "), size - 1), holder, "}")
}

# Products, with their shapes and types, and the registers that each operand has.
matrix_products <- function() {
  kinds <- c(
    "f16.f16.f16.f16", "f32.f16.f16.f32", "f32.f16.f16.f16", "f16.f16.f16.f32", "f32.bf16.bf16.f32",
    "f32.tf32.tf32.f32", "f64.f64.f64.f64", "f32.e4m3.e5m2.f32", "f16.e5m2.e4m3.f16",
    "s32.s8.u8.s32", "s32.u8.u8.s32.satfinite", "s32.u4.s4.s32", "s32.s4.s4.s32.satfinite",
    "s32.b1.b1.s32.xor.popc", "s32.b1.b1.s32.and.popc", "f64.f64.f64.f64.rz"
  )
  x <- expand.grid(
    opcode = c("mma", "mma.sp", "mma.sp::ordered_metadata"), m = c(8, 16), k = 2^(2:8),
    layout = c("row.col", "col.row"), kind = kinds, stringsAsFactors = FALSE
  )
  types <- t(vapply(strsplit(x$kind, ".", fixed = TRUE), `[`, character(4), 1:4))
  x$sparse <- x$opcode != "mma"
  counts <- with(x, cbind(8 * m, m * k / (1 + sparse), 8 * k, 8 * m))
  at_once <- ifelse(x$m == 8 & x$k == 4 & types[, 2] == "f16", 4, 1)
  x$types <- types
  x$sizes <- fragment_size(counts * at_once, types)
  x$text <- with(x, sprintf("%s.sync.aligned.m%dn8k%d.%s.%s", opcode, m, k, layout, kind))
  x[x$sizes[, 2] %in% c(1, 2, 4) & x$sizes[, 3] >= 1, ]
}

wmma_instructions <- function() {
  x <- expand.grid(
    shape = c("m16n16k16", "m8n32k16", "m32n8k16", "m16n16k8", "m8n8k4", "m8n8k32", "m8n8k128"),
    type = c("f16", "bf16", "tf32", "f64", "u8", "s4", "b1"), stringsAsFactors = FALSE
  )
  extent <- function(letter) as.numeric(sub(sprintf(".*%s([0-9]+).*", letter), "\\1", x$shape))
  sum <- c(f16 = "f16", bf16 = "f32", tf32 = "f32", f64 = "f64", u8 = "s32", s4 = "s32", b1 = "s32")
  sum <- sum[x$type]
  factor <- function(side) {
    size <- ifelse(x$type == "f16", 8, fragment_size(extent(side) * extent("k"), x$type))
    fragment_text(pmin(ceiling(size), 8), x$type)
  }
  total <- fragment_text(fragment_size(extent("m") * extent("n"), sum), sum)
  types <- ifelse(x$type == "f16", "f16.f16", paste(sum, x$type, x$type, sum, sep = "."))
  unlist(lapply(c("row", "col"), function(layout) {
    middle <- paste0("sync.aligned.", layout, ".", x$shape)
    c(
      sprintf("wmma.load.a.%s.%s %s, [%%d];", middle, x$type, factor("m")),
      sprintf("wmma.load.b.%s.global.%s %s, [%%d], %%r;", middle, x$type, factor("n")),
      sprintf("wmma.load.c.%s.shared::cta.%s %s, [%%d];", middle, sum, total),
      sprintf("wmma.store.d.%s.%s [%%d], %s;", middle, sum, total),
      sprintf(
        "wmma.mma%s.sync.aligned.%s.col.%s.%s %s, %s, %s, %s;",
        ifelse(x$type == "b1", ".and.popc", ""), layout, x$shape, types, total, factor("m"),
        factor("n"), total
      )
    )
  }))
}

matrix_instructions <- function() {
  x <- matrix_products()
  operands <- apply(matrix(fragment_text(x$sizes, x$types), ncol = 4), 1, toString)
  texts <- paste(x$text, operands)
  loads <- spellings("ldmatrix.sync.aligned.m8n8", "x1|x2", "|trans", "|shared::cta|global", "b16")
  c(
    paste0(texts[!x$sparse], ";"), outer(texts[x$sparse], sprintf(", %%r, %d;", 0:2), paste0),
    paste0(texts[x$sparse], ", 0x44444444, 0;"), wmma_instructions(),
    each_with(loads, "{r, r}, [d]"),
    "movmatrix.sync.aligned.m8n8.trans.b16 %r, %r;"
  )
}

warp_instructions <- function() {
  c(
    with_operands(spellings("shfl", "|sync", "|up|idx", any_type), "T|p, T, r, r, r"),
    with_operands(spellings("vote", "|sync", "all|uni|ballot", "pred|b32|u32"), "T, p, r"),
    with_operands(spellings("match", "any|all", "|sync", any_type), "r, T, r"),
    with_operands(spellings("redux.sync", "add|max|xor", any_type), "T, T, r"),
    with_operands(spellings("bar|barrier", "|sync|arrive|warp.sync", "|aligned"), "r"),
    with_operands(spellings("bar|barrier", "|cta", "sync|arrive"), "1, 64"),
    with_operands(spellings("shfl", "up|idx", "b32"), "r, r, r, r"),
    with_operands(spellings("vote", "any.pred|ballot.b32"), "T, p"),
    with_operands(spellings("bar|barrier", "red", "popc|and", "u32|pred"), "T, 0, !p"),
    "bar.sync 16;", "bar.sync 0, 33;", "bar.sync 0, 0;", "bar.arrive 0, 0;"
  )
}

# One operand at a time is replaced by registers of each type, and by constants.
operand_instructions <- function() {
  candidates <- c(
    paste0(
      "%", c("p", "h", "r", "d", "b8", "u16", "u32", "s32", "u64", "f16", "f16x2", "f32", "f64")
    ),
    "1", "-1", "1.5", "0f3F800000", "0d3FF0000000000000", "_", "%tid.x", "%laneid", "%clock64",
    "WARP_SZ", "in_global", "in_shared", "%r+4", "!%p", "{%r}", "{%r, %r}", "{%h, %h}", "%v",
    "%v.y", "%q", "{%d, %d}", "{%r, _, %r, %r}", "{%r, %r, %r, %r}", "in_global[1]",
    "in_shared[1]", "-%r"
  )
  patterns <- c(
    "add.s32 %r, %r, @", "add.s32 @, %r, %r", "add.u16 %h, %h, @", "add.f32 %r, @, %r",
    "add.f64 %d, %d, @", "add.f16 %h, %h, @", "add.f16x2 %r, %r, @", "and.b32 %r, @, %r",
    "and.b64 %d, %d, @", "and.pred %p, %p, @", "shl.b64 %d, %d, @", "selp.b32 %r, %r, %r, @",
    "mov.b16 %h, @", "mov.u16 %h, @", "mov.b32 %r, @", "mov.u32 %r, @", "mov.f32 %r, @",
    "mov.b64 %d, @", "mov.u64 %d, @", "mov.f64 %d, @", "mov.pred %p, @", "mov.b32 @, %r",
    "mov.b64 @, %d", "ld.u8 @, [%d]", "ld.s32 @, [%d]", "ld.b32 @, [%d]", "ld.f32 @, [%d]",
    "ld.v2.u32 @, [%d]", "st.u16 [%d], @", "st.b32 [%d], @", "st.f32 [%d], @",
    "cvt.u32.u16 %r, @", "cvt.u64.u32 %d, @", "cvt.s8.s32 @, %r", "cvt.f64.f32 %d, @",
    "cvt.f32.f16 %r, @", "cvt.rn.f16.f32 @, %r", "cvt.rn.bf16.f32 @, %r", "popc.b64 @, %d",
    "setp.eq.u32 @, %r, %r", "atom.add.u32 @, [%d], %r", "cvta.shared.u64 %d, @",
    "shfl.sync.up.b32 %r, @, 1, 0, -1", "shfl.sync.up.b32 %r, %r, 1, 0, @",
    "shfl.sync.up.b32 @, %r, 1, 0, -1", "mov.b128 %q, @", "mov.b128 @, %q", "ld.b128 @, [%d]",
    "st.b128 [%d], @"
  )
  addresses <- c(
    "%p", "%h", "%r", "%d", "%q", "%u64", "%f64", "%d+-4", "%d.x", "16", "in_global", "in_shared+4"
  )
  fill <- function(patterns, values) {
    paste0(unlist(lapply(values, sub, pattern = "@", x = patterns)), ";")
  }
  c(
    fill(patterns, candidates),
    fill(paste(spellings("ld", "|global|shared|local", "u32"), "%r, [@]"), addresses)
  )
}

all_instructions <- function() {
  unique(c(
    arithmetic_instructions(), conversion_instructions(), memory_instructions(),
    cache_instructions(), async_instructions(), control_instructions(), warp_instructions(),
    special_register_instructions(), video_instructions(), matrix_instructions(),
    operand_instructions()
  ))
}

# A module whose only kernel has one instruction on each line from the second.
module_around <- function(instructions, version = "8.7", target = 89) {
  typed <- c("b8", "u16", "u32", "s32", "u64", "f16", "f32", "f64")
  head <- paste(
    sprintf(".version %s .target sm_%d .address_size 64", version, target),
    ".global .u32 in_global; .shared .u32 in_shared[4]; .visible .entry k() {",
    ".reg .pred %p; .reg .b16 %h; .reg .b32 %r; .reg .b64 %d; .reg .v2 .b32 %v;",
    paste0(".reg .", typed, " %", typed, ";", collapse = " ")
  )
  # Older PTX cannot declare these registers.
  instructions <- sub("(.*%f16x2.*)", "{ .reg .f16x2 %f16x2; \\1 }", instructions)
  instructions <- sub("(.*%q.*)", "{ .reg .b128 %q; \\1 }", instructions)
  paste(c(head, instructions, "}"), collapse = "\n")
}
