#include "algorithm/launch.h"

#include "array/transfer.h"
#include "module/launch/generated_code.h"

namespace cudr::algorithm {
namespace {

std::string kernel_source(const Routine& routine, std::initializer_list<Operand> operands) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Operand& operand : operands) {
    const std::string name = concat("p", parameters.size());
    parameters.push_back(concat(operand.is_pointer ? "void* " : "long long ", name));
    arguments.push_back(operand.is_pointer ? concat("algorithm::Untyped{", name, "}") : name);
  }
  return concat("#include <cudr/algorithm/entry.cuh>\n#include <cudr/algorithm/", routine.header,
                ">\nusing namespace cudr;\nextern \"C\" __global__ void __launch_bounds__(",
                kThreads, ") ", routine.name, "(", join(parameters, ", "),
                ") {\n  algorithm::", routine.name, "<", routine.template_arguments, ">(",
                join(arguments, ", "), ");\n}\n");
}

}  // namespace

void launch(Stream& stream, const Routine& routine, Dim3 grid,
            std::initializer_list<Operand> operands) {
  if (grid.is_empty()) return;
  const auto function = generated_function(stream.device(), kernel_source(routine, operands),
                                           routine.name, {"--fmad=false"});
  std::vector<CUdeviceptr> values;
  std::vector<void*> parameters;
  values.reserve(operands.size());
  for (const Operand& operand : operands) {
    values.push_back(operand.array != nullptr ? operand.array->use(stream, operand.access)
                                              : static_cast<CUdeviceptr>(operand.number));
    parameters.push_back(&values.back());
  }
  function->launch_packed(stream, {grid, kThreads}, parameters.data());
}

const char* cuda_type(const Array& array) {
  switch (array.element_type()) {
    case ElementType::kFloat64:
      return "double";
    case ElementType::kFloat32:
      return "float";
    case ElementType::kInt32:
    case ElementType::kLogical:
      return "int";
    default:
      fail(kArgumentError, "This needs an array of float64, float32, int32 or logical, not ",
           element_name(array.element_type()), ". Convert it with gpu_array(x, type).");
  }
}

const char* word_type(const Array& array) {
  constexpr const char* kTypes[] = {"char", "short", "int", "long long", "int4"};
  return kTypes[__builtin_ctzll(element_size(array.element_type()))];
}

ArrayPtr new_array(Stream& stream, ElementType type, Count length) {
  return Array::create(stream, type, Shape(static_cast<std::size_t>(length)));
}

ArrayPtr new_zeros(Stream& stream, ElementType type, Count length) {
  ArrayPtr zeros = new_array(stream, type, length);
  fill_with_zeros(*zeros, stream);
  return zeros;
}

ArrayPtr new_matrix(Stream& stream, ElementType type, Count rows, Count columns) {
  return Array::create(stream, type,
                       Shape::with_dim({static_cast<int>(rows), static_cast<int>(columns)}));
}

Count read_count(const Array& counts, Count position) {
  const ArrayPtr element = counts.view(static_cast<std::size_t>(position), 1);
  Count wide = 0;
  std::uint32_t narrow = 0;
  download_bytes(*element, element->bytes() == sizeof wide ? static_cast<void*>(&wide) : &narrow);
  return wide + narrow;
}

}  // namespace cudr::algorithm
