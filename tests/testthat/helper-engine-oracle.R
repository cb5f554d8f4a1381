# Runs instructions on edge cases and random bits, so that two devices can be compared.

# Each thread updates a word of its own: the first holds one input, and gets another.
atomic_instructions <- function() {
  updates <- spellings("add|add.noftz|min|max|inc|dec|and|or|xor|exch", any_type)
  bits <- ifelse(grepl("64$", updates), 64, ifelse(grepl("16$", updates), 16, 32))
  holder <- c("%h", "%r", "%d")[log2(bits) - 3]
  unlist(lapply(c("global", "shared"), function(space) {
    sprintf(
      "st.%1$s.b%2$d [%%%1$s], %3$s1; atom.%1$s.%4$s %3$s0, [%%%1$s], %3$s2; %5$s", space, bits,
      holder, updates, sprintf("ld.%1$s.b%2$d %3$s0, [%%%1$s];", space, bits, holder)
    )
  }))
}

# Sequences with registers of their own, which leave a digest of their results in %d0.
digest <- function(registers) {
  paste(c("mov.b64 %d0, 0;", sprintf(
    "{ .reg .b64 w; cvt.u64.u%d w, %s; mad.lo.u64 %%d0, %%d0, 1000003, w; }",
    ifelse(startsWith(registers, "d"), 64, 32), registers
  )), collapse = " ")
}

wide_register_instructions <- function() {
  paste("{ .reg .b128 q<2>; .reg .b64 d<2>; .local .align 16 .b8 l[32];", c(
    "mov.b128 q0, {%r1, %r2, %r3, %r4}; mov.b128 q1, q0;",
    "mov.b128 q0, {%d1, %d2}; st.local.b128 [l+16], q0; ld.local.b128 q1, [l+16];",
    "st.local.v2.b64 [l], {%d1, %d2}; ld.local.b128 q1, [l];",
    "mov.b128 q1, {%d1, %d2}; st.local.b128 [l], q1; ld.local.u32 q1, [l+12];"
  ), "mov.b128 {d0, d1}, q1;", digest(c("d0", "d1")), "}")
}

stack_instructions <- function() {
  paste(
    "{ .reg .b64 top, p<2>, d<2>; stacksave.u64 top; and.b64 d0, %d3, 56; add.u64 d0, d0, 8;",
    sprintf("alloca.u64 p0, d0; alloca.u64 p1, 8, %d;", c(8, 16)),
    "add.u64 p0, p0, d0; st.local.u64 [p0+-8], %d1; st.local.u64 [p1], %d2;",
    "ld.local.u64 d0, [p0+-8]; ld.local.u64 d1, [p1]; stackrestore.u64 top;",
    digest(c("d0", "d1")), "}"
  )
}

# Floats are 1, 1.25, 1.5 or 1.75, so that no order of summation rounds.
fragment_input <- function(register, type, salt) {
  bits <- list(
    f16 = c(0x03000300, 0x3C003C00), bf16 = c(0x00600060, 0x3F803F80),
    tf32 = c(0x00600000, 0x3F800000), f32 = c(0x00600000, 0x3F800000),
    e4m3 = c(0x06060606, 0x38383838), e5m2 = c(0x03030303, 0x3C3C3C3C)
  )[[type]]
  paste0(
    sprintf("mad.lo.u32 x, %%r%d, %d, %%r4; ", salt %% 3 + 1, 2 * salt * 40503 + 1),
    if (length(bits)) sprintf("lop3.b32 x, x, %d, %d, 0xEA; ", bits[1], bits[2]),
    if (type == "f64") "and.b32 x, x, 255; cvt.rn.f64.u32 " else "mov.b32 ", register, ", x;"
  )
}

matrix_product_instructions <- function() {
  products <- matrix_products()
  unlist(lapply(seq_len(nrow(products)), function(i) {
    types <- products$types[i, ]
    sizes <- products$sizes[i, ]
    holder <- if (types[1] == "f64") "d" else "r"
    registers <- paste0(holder, seq_len(sum(sizes)))
    operand <- rep(1:4, sizes)
    inputs <- unlist(Map(fragment_input, registers, types[operand], seq_along(registers)))
    fragments <- toString(paste0("{", tapply(registers, operand, toString), "}"))
    metadata <- if (types[2] == "tf32") {
      "and.b32 x, %r2, 0x22222222; mad.lo.u32 x, x, 5, 0x44444444;"
    } else {
      "lop3.b32 x, %r2, 0x55555555, 0x88888888, 0xEA;"
    }
    paste(
      "{ .reg .b32 x, r<32>; .reg .b64 d<32>;", paste(inputs[operand > 1], collapse = " "),
      metadata, products$text[i], fragments,
      if (products$sparse[i]) sprintf(", x, %d;", 0:3) else ";",
      digest(registers[operand == 1]), "}"
    )
  }))
}

# Gives each operand a register of its own: number 0 is the result, and the rest are inputs.
numbered <- function(instructions) {
  places <- gregexpr("%[phrd]\\b", instructions)
  regmatches(instructions, places) <- lapply(regmatches(instructions, places), function(names) {
    paste0(names, seq_along(names) - 1L)
  })
  instructions
}

# These may use the carry flag, which the kernel sets from an input.
computing_instructions <- function() {
  more <- c(
    with_operands(spellings("add|sub|mul|div", "rz|rm", "|ftz", float_type), "T, T, T"),
    with_operands(spellings("fma", "rz|rp", "f32|f64"), "T, T, T, T"),
    with_operands(spellings("prmt.b32", "f4e|b4e|rc8|ecl|ecr|rc16"), "r, r, r, r"),
    with_operands(spellings("shf", "l|r", "clamp|wrap", "b32"), "r, r, r, r"),
    with_operands(spellings("testp", "infinite|subnormal|number", "f32|f64"), "p, T"),
    with_operands(
      spellings("cvt", "rni|rmi|rpi", "s16|u16|s32|u64|f16|f32|f64", float_type), "T, U"
    ),
    with_operands(spellings("shfl.sync", "up|down|bfly|idx", "b32"), "r, r, r, r, -1"),
    with_operands(spellings("redux.sync", "add|min|max|and|xor", "u32|s32|b32"), "r, r, -1"),
    with_operands(spellings("match", "any|all", "sync", "b32|b64"), "r, T, -1"),
    with_operands(spellings("vote.sync", "all|any|uni|ballot", "pred|b32"), "T, p, -1"),
    "lop3.and.b32 _|%p, %r, %r, %r, 0x80, %p;", "lop3.or.b32 _|%p, %r, %r, %r, 0x80, %p;"
  )
  plain <- c(arithmetic_instructions(), conversion_instructions(), video_instructions(), more)
  # With a second result, these have more operands than there are inputs.
  plain <- grep("^lop3.*%r\\|%p", plain, value = TRUE, invert = TRUE)
  unique(c(
    numbered(plain), atomic_instructions(), wide_register_instructions(), stack_instructions(),
    matrix_product_instructions()
  ))
}

# A column of bytes for each thread: four inputs of 64 bits, four of 32 and four of 16.
oracle_inputs <- function(threads = 2048L) {
  withr::local_seed(1)
  little <- function(hex, size) {
    rev(as.raw(strtoi(substring(hex, 2 * seq_len(size) - 1, 2 * seq_len(size)), 16L)))
  }
  halves <- c(
    "0000", "8000", "0001", "83FF", "0400", "3C00", "BE00", "7BFF", "7C00", "FC00", "7E00", "FD55",
    "7FFF", "FFFF", "7F80", "FFC1", "3F80", "0020", "4100", "007F"
  )
  words <- c(
    "00000000", "80000000", "00000001", "807FFFFF", "00800000", "3F800000", "BFC00000", "7F7FFFFF",
    "7F800000", "FF800000", "7FC00000", "FFA12345", "7FFFFFFF", "FFFFFFFF", "4F000000", "CF000001",
    "477FF000", "33000000", "3F7FFFFF", "0000001F", "00000020", "00000021", "00000040", "00000108",
    "7E00FC00", "80010000", "3C008000", "00000007"
  )
  doubles <- paste0(c(
    "00000000", "80000000", "00000000", "800FFFFF", "00100000", "3FF00000", "BFF80000", "7FEFFFFF",
    "7FF00000", "FFF00000", "7FF80000", "7FF00000", "FFFA1234", "7FFFFFFF", "FFFFFFFF", "43E00000",
    "C1E00000", "380FFFFF", "47EFFFFF", "40040000"
  ), c(
    "00000000", "00000000", "00000001", "FFFFFFFF", "00000000", "00000000", "00000000", "FFFFFFFF",
    "00000000", "00000000", "00000000", "000007A2", "56789ABC", "FFFFFFFF", "FFFFFFFF", "00000000",
    "00200000", "F0000000", "F0000000", "00000000"
  ))
  input <- function(edges, size, which) {
    edges <- vapply(edges, little, raw(size), size)
    bytes <- matrix(as.raw(sample(0:255, size * threads, TRUE)), size)
    ordinary <- seq(threads / 4 * 3 + 1, threads)
    bytes[size, ordinary] <- as.raw(sample(c(0x3F, 0x40, 0xBF, 0xC0), length(ordinary), TRUE))
    pairs <- seq_len(ncol(edges)^2) - 1
    chosen <- switch(
      min(which, 3), pairs %% ncol(edges), pairs %/% ncol(edges), sample(pairs) %% ncol(edges)
    )
    bytes[, pairs + 1] <- edges[, chosen + 1]
    bytes
  }
  rows <- Map(
    function(edges, size) lapply(1:4, input, edges = edges, size = size),
    list(doubles, words, halves), c(8, 4, 2)
  )
  do.call(rbind, unlist(rows, recursive = FALSE))
}

oracle_kernel <- function(instructions, threads) {
  reset <- c(
    sprintf("ld.global.b64 %%d%d, [%%in+%d];", 1:4, 8 * 0:3),
    sprintf("ld.global.b32 %%r%d, [%%in+%d];", 1:4, 32 + 4 * 0:3),
    sprintf("ld.global.b16 %%h%d, [%%in+%d];", 1:4, 48 + 2 * 0:3),
    sprintf("setp.lt.s32 %%p%d, %%r%d, 0;", 1:4, 1:4)
  )
  holder <- sub(".*?%([phrd])0.*", "\\1", instructions, perl = TRUE)
  store <- c(
    p = "selp.b32 %r0, 1, 0, %p0; st.global.b32 [%out], %r0;", h = "st.global.b16 [%out], %h0;",
    r = "st.global.b32 [%out], %r0;", d = "st.global.b64 [%out], %d0;"
  )
  carry <- ifelse(
    startsWith(instructions, "sub"), "sub.cc.u32 %r0, %r3, %r4;", "add.cc.u32 %r0, %r3, %r4;"
  )
  load_ptx(
    ".visible .entry k(.param .u64 in, .param .u64 out) { .shared .b64 words[256];",
    ".reg .pred %p<5>; .reg .b16 %h<5>; .reg .b32 %r<5>, %shared;",
    ".reg .b64 %d<5>, %in, %out, %global;",
    "mov.u32 %r0, %tid.x; mov.u32 %shared, words; mad.lo.u32 %shared, %r0, 8, %shared;",
    "mov.u32 %r1, %ctaid.x; mad.lo.u32 %r0, %r1, 256, %r0;",
    "ld.param.u64 %in, [in]; mad.wide.u32 %in, %r0, 56, %in;",
    "ld.param.u64 %out, [out]; mad.wide.u32 %out, %r0, 8, %out;", reset,
    paste(
      "mov.u64 %global, %out;", carry, instructions, store[holder],
      sprintf("add.u64 %%out, %%out, %d;", 8 * threads)
    ),
    "}"
  )$k
}

# For each instruction, a column of 8 bytes for each thread.
oracle_results <- function(instructions, inputs = oracle_inputs()) {
  threads <- ncol(inputs)
  on_device <- gpu_array(as.integer(inputs), "uint8")
  batches <- unname(split(instructions, seq_along(instructions) %/% 100))
  unlist(recursive = FALSE, lapply(batches, function(batch) {
    out <- gpu_zeros(8 * threads * length(batch), "uint8")
    oracle_kernel(batch, threads)(on_device, out, .grid = threads / 256, .block = 256)
    bytes <- array(gpu_read(out, raw = TRUE), c(8, threads, length(batch)))
    stats::setNames(lapply(seq_along(batch), function(i) bytes[, , i]), batch)
  }))
}

loadable <- function(instructions) {
  Filter(
    function(x) !inherits(tryCatch(oracle_kernel(x, 1), cudr_error = identity), "error"),
    instructions
  )
}

# The instructions for which two devices' results differ by more than PTX leaves open.
disagreements <- function(first, second, inputs = oracle_inputs()) {
  as_reals <- function(bytes, size) readBin(c(bytes), "double", length(bytes) / size, size)
  several_nans <- colSums(matrix(is.na(as_reals(inputs[1:24, ], 8)), 3)) > 1
  ordinary <- seq_len(ncol(inputs)) > ncol(inputs) * 3 / 4
  agree <- function(instruction, a, b) {
    if (grepl("(approx|full).*f32", instruction)) {
      a <- as_reals(a[1:4, ordinary], 4)
      b <- as_reals(b[1:4, ordinary], 4)
      return(
        identical(is.na(a), is.na(b)) && all(abs(a - b) <= 1e-4 * pmax(abs(a), 1), na.rm = TRUE)
      )
    }
    # Which of several NaNs comes through depends on how the assembler orders the operands.
    open <- several_nans & grepl("(add|sub|mul|mad|fma)[.a-z]*f64", instruction)
    # The most negative offset has no magnitude.
    if (startsWith(instruction, "fns")) open <- as.integer(inputs[44, ]) == 128
    identical(a[, !open], b[, !open])
  }
  # Other approximations, and scalar video instructions that clamp, for many of which an H100
  # departs from the manual.
  left_out <- grepl("approx.*f(16|64)|^v[a-z]+\\..*(sat|min|max)", names(first))
  names(first)[!left_out & !unlist(Map(agree, names(first), first, second))]
}
