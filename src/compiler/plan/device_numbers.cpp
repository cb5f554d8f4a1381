#include "compiler/plan/device_numbers.h"

#include <algorithm>
#include <deque>

#include "compiler/plan/pass.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

constexpr std::size_t kMostListed = 32;

// The latest device numbers, apart from those that are only arithmetic on others.
std::deque<std::weak_ptr<Object>>& listed() {
  static auto& numbers = *new std::deque<std::weak_ptr<Object>>();
  return numbers;
}

bool is_single(const Item& item) { return item->is_scalar() || item->is_device_number(); }

bool is_arithmetic(const Object& number) {
  const Items& operands = number.call.items;
  return number.is_pending() && number.call.row->role == Role::kElementwise &&
         std::all_of(operands.begin(), operands.end(), is_single);
}

// Each thread of a kernel can afford to do these again.
bool is_light(const Builtin& row) {
  static const Names kLight = {"+",   "-",   "*",    "/",    "^",         "<",    ">",    "<=",
                               ">=",  "==",  "!=",   "&",    "|",         "!",    "sqrt", "abs",
                               "exp", "log", "pmax", "pmin", "as.double", "is.na"};
  return kLight.count(row.name) != 0;
}

// The element that a pending x[i, j] reads, if x is in memory.
ArrayPtr element_read(const Object& number) {
  if (!number.is_pending() || number.call.row->name[0] != '[') return nullptr;
  const Items& operands = number.call.items;
  const Object& x = *operands[0];
  if (x.array == nullptr || x.array->element_type() != element_type_of(number.type)) return nullptr;
  std::size_t position = 0;
  for (std::size_t k = operands.size() - 1; k > 0; --k) {
    if (!operands[k]->is_scalar() || !number.call.tags[k].empty()) return nullptr;
    const std::size_t extent = operands.size() == 2 ? 0 : x.shape.dim[k - 1];
    position = position * extent + static_cast<std::size_t>(operands[k]->value) - 1;
  }
  return x.array->view(position, 1);
}

void collect_sources(const Item& number, Items& sources) {
  if (!number->is_device_number()) return;
  if (is_arithmetic(*number)) {
    for (const Item& operand : Items(number->call.items)) collect_sources(operand, sources);
  } else if (std::count(sources.begin(), sources.end(), number) == 0) {
    sources.push_back(number);
  }
}

void become(Object& number, SEXP value) {
  number.r = Root(value);
  number.value = Rf_asReal(value);
  number.in_r = true;
  number.array = nullptr;
  number.call = {};
}

void download(const Items& numbers) {
  union Cell {
    double real;
    int whole;
  };
  std::vector<Cell> cells(numbers.size());
  std::vector<Fetch> fetches;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const ArrayPtr element = element_read(*numbers[k]);
    fetches.push_back({element != nullptr ? element : to_array(numbers[k]), &cells[k]});
  }
  fetch_together(std::move(fetches));
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const Type type = numbers[k]->type;
    const double whole = cells[k].whole == NA_INTEGER ? NA_REAL : cells[k].whole;
    become(*numbers[k], from_number(type, type == Type::kDouble ? cells[k].real : whole)->r);
  }
}

void evaluate_in_r(const Item& number, WarningTime time) {
  if (!number->is_device_number()) return;
  time = std::max(time, time_for(number->pending));
  // A kernel that was launched meanwhile may have needed it in memory.
  if (!is_arithmetic(*number)) return download({number});
  const Call call = number->call;
  for (const Item& operand : call.items) evaluate_in_r(operand, time);
  if (!number->pending.may_warn) return become(*number, Protected(call_in_r(call)));
  ListBuilder arguments;
  for (std::size_t k = 0; k < call.items.size(); ++k)
    arguments.add(call.tags[k].c_str(), call.items[k]->r);
  const Protected outcome(
      call_r("cudr", "value_and_warnings", {function_of(*call.row), Protected(arguments.list())}));
  become(*number, VECTOR_ELT(outcome, 0));
  SEXP messages = VECTOR_ELT(outcome, 1);
  for (R_xlen_t k = 0; k < XLENGTH(messages); ++k)
    give_warning(utf8(STRING_ELT(messages, k)), call.code, time);
}

// Whether the call only puts its operands that are on the device into a vector.
bool lays_out(const Call& call) {
  const std::string& name = call.row->name;
  const auto is_in_r = [](const Item& item) { return item->in_r; };
  if (name == "c") {
    return call.is_in_loop ||
           any_item(call, [](const Object& x) { return !x.in_r && x.shape.length > 1; });
  }
  return call.is_in_loop && (name == "rep" || name == "rep_len" || name == "matrix") &&
         call.tags[0].empty() && std::all_of(call.items.begin() + 1, call.items.end(), is_in_r);
}

// max() and min() of single doubles, as arithmetic.
Call as_elementwise(Call call) {
  const auto is_double = [](const Item& item) {
    return is_single(item) && item->type == Type::kDouble;
  };
  const std::string& name = call.row->name;
  if ((name == "max" || name == "min") &&
      std::all_of(call.items.begin(), call.items.end(), is_double) && join(call.tags, "").empty()) {
    call.row = &builtin_named("p" + name);
  }
  return call;
}

}  // namespace

void keep_on_device(const Item& result) {
  if (result->in_r || result->is_device_number()) return;
  const bool is_plain = !result->has_labels() && result->attributes.get() == R_NilValue &&
                        !result->is_borrowed && result->type != Type::kFloat &&
                        result->type != Type::kComplex && !is_cheap_in_r(*result);
  if (!is_plain || (result->is_pending() && result->pending.cannot_wait)) {
    to_r(result);
    return;
  }
  result->stays_on_device = true;
  if (is_arithmetic(*result)) return;
  // What a loop's last turn left pending would keep that turn's vectors alive.
  for (const Item& old : device_numbers()) {
    const bool has_come_round =
        old->call.code.get() == result->call.code.get() && result->call.code.get() != R_NilValue;
    if (old->is_pending() && has_come_round) compute(*old);
  }
  if (listed().size() == kMostListed) {
    const Item oldest = listed().front().lock();
    listed().pop_front();
    if (oldest != nullptr && oldest->is_pending()) compute(*oldest);
  }
  listed().push_back(result);
}

Items device_numbers() {
  Items numbers;
  for (const auto& entry : listed()) {
    if (Item number = entry.lock(); number != nullptr && number->is_device_number())
      numbers.push_back(std::move(number));
  }
  listed().assign(numbers.begin(), numbers.end());
  return numbers;
}

Item offer_with_numbers(const Call& given) {
  const Call call = as_elementwise(given);
  const Items& operands = call.items;
  const auto is_plain = [](const Item& item) {
    return item->is_data && !item->is_factor && item->type != Type::kComplex &&
           (item->shape.length > 1 ||
            (is_single(item) && (!item->in_r || (!item->has_labels() &&
                                                 other_attributes(item->r).get() == R_NilValue))));
  };
  if ((!is_by_position(*call.row) && !lays_out(call)) ||
      !std::all_of(operands.begin(), operands.end(), is_plain))
    return nullptr;
  const bool is_all_single =
      is_by_position(*call.row) && std::all_of(operands.begin(), operands.end(), is_single);
  if (is_all_single && (!call.keeps_numbers || !is_light(*call.row))) return nullptr;
  const Item result = is_all_single ? pending_call(call) : offer(call).result;
  return result == nullptr || result->pending.may_fail ? nullptr : result;
}

void bring_to_r(const Item& number) {
  Items sources;
  collect_sources(number, sources);
  if (!sources.empty()) {
    for (const Item& other : device_numbers()) {
      if (other->is_summary() || !other->is_pending() || element_read(*other) != nullptr)
        collect_sources(other, sources);
    }
    download(sources);
  }
  evaluate_in_r(number, WarningTime::kNow);
}

void launch_device_numbers() {
  if (listed().empty()) return;
  for (const Item& number : device_numbers()) {
    if (number->is_pending()) compute(*number);
  }
}

}  // namespace cudr::compiler
