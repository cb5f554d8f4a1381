# Instructions, valid and not, for comparing the CPU device's verdicts with those of ptxas.

# Every choice of one part from each argument. "" leaves a part out.
spellings <- function(...) {
  parts <- lapply(list(...), function(choices) {
    words <- strsplit(paste0(choices, "|"), "|", fixed = TRUE)[[1]]
    ifelse(nzchar(words), paste0(".", words), "")
  })
  sub("^\\.", "", do.call(paste0, expand.grid(parts, stringsAsFactors = FALSE)))
}

# `operands` has a letter for each: T and U for the instruction's last two types, W for twice T,
# and p, h, r or d for a predicate or 16, 32 or 64 bits. Anything else is copied.
with_operands <- function(texts, operands) {
  size_of <- function(type) {
    bits <- as.numeric(sub("^e4m3|^e5m2", "8", sub("^[a-df-z]+|x2$", "", sub("x2$", "", type))))
    bits * ifelse(endsWith(type, "x2"), 2, 1)
  }
  holder <- function(bits) c("h", "r", "d")[findInterval(bits, c(0, 32, 64))]
  vapply(texts, USE.NAMES = FALSE, FUN.VALUE = "", function(text) {
    words <- strsplit(text, ".", fixed = TRUE)[[1]]
    types <- grep("^(pred|(b|u|s|f|bf|tf)[0-9]+(x2)?|e[45]m[23](x2)?)$", words[-1], value = TRUE)
    bits <- size_of(sub("pred", "b1", types))
    holders <- c(ifelse(bits == 1, "p", holder(bits)), "r", "r")
    shape <- chartr("TUW", paste0(holders[1], holders[2], holder(2 * c(bits, 32)[1])), operands)
    paste0(text, " ", gsub("\\b([phrd])\\b", "%\\1", shape), ";")
  })
}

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
    with_operands(spellings("membar|fence", "|sc|acq_rel|acquire", "|cta|gl|gpu|sys"), "")
  )
}

warp_instructions <- function() {
  c(
    with_operands(spellings("shfl", "|sync", "|up|idx", any_type), "T|p, T, r, r, r"),
    with_operands(spellings("vote", "|sync", "all|uni|ballot", "pred|b32|u32"), "T, p, r"),
    with_operands(spellings("match", "any|all", "|sync", any_type), "r, T, r"),
    with_operands(spellings("redux.sync", "add|max|xor", any_type), "T, T, r"),
    with_operands(spellings("bar|barrier", "|sync|arrive|warp.sync", "|aligned"), "r"),
    with_operands(spellings("bar|barrier", "sync|arrive"), "1, 64"),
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
    "WARP_SZ", "in_global", "in_shared", "%r+4", "!%p", "{%r}", "{%r, %r}", "{%h, %h}", "%v", "%v.y"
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
    "shfl.sync.up.b32 %r, @, 1, 0, -1", "shfl.sync.up.b32 %r, %r, 1, 0, @"
  )
  addresses <- c("%p", "%h", "%r", "%d", "%u64", "%f64", "%d+-4", "16", "in_global", "in_shared+4")
  fill <- function(patterns, values) {
    paste0(unlist(lapply(values, sub, pattern = "@", x = patterns)), ";")
  }
  c(
    fill(patterns, candidates),
    fill(paste(spellings("ld", "|global|shared|local", "u32"), "%r, [@]"), addresses)
  )
}

# A module whose only kernel has one instruction on each line from the second.
module_around <- function(instructions) {
  typed <- c("b8", "u16", "u32", "s32", "u64", "f16", "f16x2", "f32", "f64")
  head <- paste(
    ".version 8.7 .target sm_89 .address_size 64",
    ".global .u32 in_global; .shared .u32 in_shared[4]; .visible .entry k() {",
    ".reg .pred %p; .reg .b16 %h; .reg .b32 %r; .reg .b64 %d; .reg .v2 .b32 %v;",
    paste0(".reg .", typed, " %", typed, ";", collapse = " ")
  )
  paste(c(head, instructions, "}"), collapse = "\n")
}

# ptxas reports every error of one stage and stops, so it is asked again about what remains.
ptxas_accepts <- function(instructions, ptxas) {
  path <- withr::local_tempfile(fileext = ".ptx")
  accepted <- rep(TRUE, length(instructions))
  repeat {
    writeLines(module_around(ifelse(accepted, instructions, "")), path)
    log <- suppressWarnings(
      system2(ptxas, c("-arch=sm_89", "-O0", "-o", nullfile(), path), stdout = TRUE, stderr = TRUE)
    )
    if (is.null(attr(log, "status"))) {
      return(accepted)
    }
    errors <- grep("ptx, line [0-9]+; (error|fatal)", log, value = TRUE)
    lines <- as.integer(sub(".*, line ([0-9]+); .*", "\\1", errors)) - 1L
    if (!any(accepted[lines], na.rm = TRUE)) break
    accepted[lines] <- FALSE
  }
  # It failed without naming a line.
  if (sum(accepted) == 1L) {
    return(rep(FALSE, length(accepted)))
  }
  for (half in split(which(accepted), seq_len(sum(accepted)) > sum(accepted) / 2)) {
    accepted[half] <- ptxas_accepts(instructions[half], ptxas)
  }
  accepted
}

device_accepts <- function(instructions) {
  vapply(instructions, USE.NAMES = FALSE, FUN.VALUE = NA, function(instruction) {
    image <- charToRaw(module_around(instruction))
    tryCatch(!is.null(gpu_load(image)), cudr_error = function(e) FALSE)
  })
}
