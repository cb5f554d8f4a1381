// Conversions between R values and the C types that the tables describe.
#pragma once

#include "bindings/call.h"

namespace cudr::binding {

// from_r.cpp
void value_from_r(Call& call, const Type& type, SEXP value, char* target, const Argument& where);
// Converts the values that a frame was given, and checks them against one another.
void frame_from_r(Call& call, const Frame& frame);
// Stores a length in the field `index`, through a pointer if need be.
void set_count(Call& call, const Frame& frame, int index, std::uint64_t count);
// The form that a variant takes for this tag, placed at the variant's offset.
Field select_case(const Frame& frame, const Field& variant, std::int64_t tag);

// to_r.cpp. What these return is not protected.
SEXP value_to_r(Call& call, const Type& type, const char* source);
// An array has at most `capacity` elements, whatever its count says.
SEXP field_to_r(Call& call, const Frame& frame, const Field& field,
                std::size_t capacity = SIZE_MAX);
std::size_t array_length(const Frame& frame, const Field& field);

// numbers.cpp
void number_from_r(const Type& type, SEXP value, char* target, const Argument& where);
SEXP number_to_r(const Type& type, const char* source);
SEXP numbers_to_r(const Type& type, const char* source, std::size_t count);
bool is_number(const Type& type);
std::string enumerator_name(const Type& type, std::int64_t value);

// handles.cpp
bool is_null_pointer(SEXP value);
void handle_from_r(Call& call, const Type& type, SEXP value, char* target, const Argument& where);
void host_data_from_r(Call& call, const Type& type, SEXP value, char* target,
                      const Argument& where);
// The bytes of an atomic vector or of one string; nothing for any other value.
std::optional<std::string_view> bytes_of(SEXP value);
SEXP handle_to_r(Call& call, const Type& type, const char* source, const Frame* frame = nullptr,
                 const Field* field = nullptr);

// callbacks.cpp
void callback_from_r(Call& call, const Frame& frame, const Field& field, SEXP value);
// For a callback's field or for that of its data.
SEXP callback_to_r(const Frame& frame, const Field& field);

// kernel_params.cpp
void kernel_params_from_r(Call& call, const Frame& frame, const Field& field, SEXP value);
void extra_from_r(Call& call, const Frame& frame, const Field& field, SEXP value);
SEXP kernel_params_to_r(const Frame& frame, const Field& field);

}  // namespace cudr::binding
