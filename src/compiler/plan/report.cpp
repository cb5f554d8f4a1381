#include "compiler/plan/report.h"

#include <algorithm>
#include <cstring>

#include "array/staging.h"
#include "array/transfer.h"
#include "compiler/plan/object.h"
#include "compiler/plan/r_functions.h"
#include "device/work.h"
#include "driver/interruption.h"
#include "driver/waiting.h"

namespace cudr::compiler {
namespace {

constexpr struct {
  Warning bit;
  const char* message;
} kWarnings[] = {
    {kOverflow, "NAs produced by integer overflow"},
    {kNanProduced, "NaNs produced"},
    {kNaProduced, "NAs produced"},
    {kCoercion, "NAs introduced by coercion to integer range"},
    {kRecycling, "longer object length is not a multiple of shorter object length"},
    {kReplacementLength, "number of items to replace is not a multiple of replacement length"},
    {kFractionalRecycling, "an argument will be fractionally recycled"},
    {kEmptyMax, "no non-missing arguments to max; returning -Inf"},
    {kEmptyMin, "no non-missing arguments to min; returning Inf"},
    {kModulus, "probable complete loss of accuracy in modulus"},
    {kCumsumOverflow, "integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'"},
    {kZeroDeviation, "the standard deviation is zero"},
    {kNonInteger, "non-integer x"},
    {kRoundedK, "'k' must be integer, and was rounded"},
    {kNanInExp, "NaNs produced in function \"exp\""},
    {kNanInLog, "NaNs produced in function \"log\""},
    {kNanInLog2, "NaNs produced in function \"log2\""},
    {kNanInLog10, "NaNs produced in function \"log10\""},
    {kNanInSin, "NaNs produced in function \"sin\""},
    {kNanInCos, "NaNs produced in function \"cos\""},
    {kNanInTan, "NaNs produced in function \"tan\""},
    {kNanInSinh, "NaNs produced in function \"sinh\""},
    {kNanInCosh, "NaNs produced in function \"cosh\""},
    {kNanInTanh, "NaNs produced in function \"tanh\""},
};

std::vector<std::shared_ptr<Allocation>>& deferred_reports() {
  static auto& reports = *new std::vector<std::shared_ptr<Allocation>>();
  return reports;
}

Report* on_host(const Allocation& pinned) { return reinterpret_cast<Report*>(pinned.address()); }

// The call that asked for the kernels whose reports are unread: NULL if there were several.
void blame(std::optional<Root>& call, SEXP blamed) {
  call = !call || call->get() == blamed ? Root(blamed) : Root();
}

std::optional<Root>& deferred_call() {
  static auto& call = *new std::optional<Root>();
  return call;
}

struct UnreadReports {
  std::vector<ArrayPtr> reports;
  std::optional<Root> call;
};

UnreadReports& unread_conclusions() {
  static auto& unread = *new UnreadReports();
  return unread;
}

ArrayPtr new_report(Device& device) {
  return Array::create(device.default_stream(), ElementType::kUint8, Shape(sizeof(Report)));
}

// The arrays are on one device.
void fetch_from_device(const std::vector<Fetch>& fetches) {
  Stream& stream = fetches[0].source->stream().outside_capture();
  std::size_t total = 0;
  for (const Fetch& fetch : fetches) total += fetch.source->bytes();
  StagingBuffer buffer(stream.device(), total);
  std::size_t place = 0;
  buffer.use_on(stream, [&] {
    for (const auto& [source, target] : fetches) {
      const CUdeviceptr from = source->use(stream, cudr::Access::kRead);
      const Work work(stream, WorkKind::kDownload, "download", source->bytes());
      cu::cuMemcpyAsync(buffer.address() + place, from, source->bytes(), stream.get());
      place += source->bytes();
    }
  });
  buffer.wait();
  place = 0;
  for (const auto& [source, target] : fetches) {
    std::memcpy(target, buffer.data() + place, source->bytes());
    place += source->bytes();
  }
}

void raise_deferred() {
  const Root blamed = std::exchange(deferred_call(), std::nullopt).value_or(Root());
  for (const auto& memory : std::vector(deferred_reports())) {
    if (!memory->device().context().alive()) continue;
    Report* report = on_host(*memory);
    raise_each(*report, blamed, WarningTime::kLate);
    if (__atomic_exchange_n(&report->fault, 0, __ATOMIC_RELAXED) != 0) {
      fail(kTranslateError,
           "A gpu_function() in a graph met an error, so the graph's results are "
           "incomplete. Call it outside the graph to see the error.");
    }
  }
}

// In a message, \1, \2 and \3 stand for the kernel's next detail: a logical, an integer or a
// double.
std::string with_details(const std::string& message, const Report& report) {
  std::string text;
  int number = 0;
  for (const char c : message) {
    if (c < 1 || c > 3 || number == kMostDetails) {
      text += c;
      continue;
    }
    std::uint64_t bits = 0;
    for (int part = 0; part < 4; ++part)
      bits |= (report.details[number][part] & 0xffff) << 16 * part;
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    const Item detail = from_number(c == 1   ? Type::kLogical
                                    : c == 2 ? Type::kInteger
                                             : Type::kDouble,
                                    value);
    text += utf8(Rf_asChar(Protected(call_r("base", "paste", {detail->r}))));
    ++number;
  }
  return text;
}

}  // namespace

Reports::Reports(Device& device)
    : immediate_(new_report(device)),
      ignored_(new_report(device)),
      concluded_(new_report(device)),
      deferred_(Allocation::create(device.default_stream(), sizeof(Report), MemoryKind::kPinned)) {
  *on_host(*deferred_) = {};
  if (deferred_reports().empty()) after_each_wait(raise_deferred);
  deferred_reports().push_back(deferred_);
}

CUdeviceptr Reports::immediate(Stream& stream, bool counts) {
  stream.forbid_in_capture("Reading the result of a reduction");
  if (is_dirty_ || counts) fill_with_zeros(*immediate_, stream);
  is_dirty_ = true;
  return immediate_->use(stream, cudr::Access::kWrite);
}

CUdeviceptr Reports::deferred(SEXP blamed) {
  blame(deferred_call(), blamed);
  return deferred_->address();
}

CUdeviceptr Reports::for_conclusion(Stream& stream, bool may_warn, SEXP blamed) {
  if (std::exchange(stops_when_cleared_, times_kernels_stopped) != times_kernels_stopped) {
    fill_with_zeros(*ignored_, stream);
    fill_with_zeros(*concluded_, stream);
  }
  if (!may_warn) return ignored_->use(stream, cudr::Access::kWrite);
  auto& [reports, call] = unread_conclusions();
  if (std::count(reports.begin(), reports.end(), concluded_) == 0) reports.push_back(concluded_);
  blame(call, blamed);
  return concluded_->use(stream, cudr::Access::kWrite);
}

Report Reports::collect() {
  Report report;
  download_bytes(*immediate_, &report);
  is_dirty_ =
      report.fault != 0 || has_warned(report) || report.flags != 0 || report.first_paused != 0;
  return report;
}

void Reports::forget_pauses(Stream& stream) {
  constexpr std::size_t kFirst = offsetof(Report, iterations_left);
  fill_with_zeros(*immediate_->view(kFirst, offsetof(Report, details) - kFirst), stream);
}

bool has_unread_conclusions() { return !unread_conclusions().reports.empty(); }

void fetch_together(std::vector<Fetch> fetches) {
  const UnreadReports unread = std::exchange(unread_conclusions(), {});
  std::vector<Report> reports(unread.reports.size());
  for (std::size_t k = 0; k < reports.size(); ++k) {
    if (!unread.reports[k]->device().context().alive()) continue;
    fetches.push_back({unread.reports[k]->view(offsetof(Report, warned), sizeof Report::warned),
                       reports[k].warned});
  }
  while (!fetches.empty()) {
    const Device* device = &fetches[0].source->device();
    const auto rest = std::stable_partition(fetches.begin(), fetches.end(), [&](const Fetch& one) {
      return &one.source->device() == device;
    });
    fetch_from_device({fetches.begin(), rest});
    fetches.erase(fetches.begin(), rest);
  }
  for (std::size_t k = 0; k < reports.size(); ++k) {
    if (!has_warned(reports[k])) continue;
    fill_with_zeros(*unread.reports[k], unread.reports[k]->stream().outside_capture());
    raise_each(reports[k], unread.call.value_or(Root()), WarningTime::kLate);
  }
}

void raise_each(Report& report, SEXP blamed, WarningTime time) {
  for (const auto& warning : kWarnings) {
    volatile unsigned char& is_set = report.warned[__builtin_ctz(warning.bit)];
    if (is_set == 0) continue;
    is_set = 0;
    give_warning(warning.message, blamed, time);
  }
}

bool has_warned(const Report& report) {
  return std::find(std::begin(report.warned), std::end(report.warned), 1) !=
         std::end(report.warned);
}

const Fault* fault_in(const Report& report, const Kernel& kernel) {
  if (report.fault == 0) return nullptr;
  return &kernel.faults.at(~report.fault & ((1U << kFaultBits) - 1));
}

void raise_warnings(Report& report, const Kernel& kernel, SEXP blamed, WarningTime time) {
  raise_each(report, blamed, time);
  for (const auto& [flag, message] : kernel.warnings) {
    if ((report.flags >> flag & 1U) != 0) give_warning(message, R_NilValue, time);
  }
}

void raise_fault(const Report& report, const Kernel& kernel, SEXP code) {
  if (report.fault == 0) return;
  const Fault& fault = *fault_in(report, kernel);
  Node blamed;
  blamed.origin = fault.node == nullptr ? code : origin_of(*fault.node);
  if (!fault.in_r) refuse_at(blamed.origin == R_NilValue ? nullptr : &blamed, fault.message);
  std::string message = with_details(fault.message, report);
  if (fault.names_iteration)
    message += concat(" (in iteration ", (~report.fault >> kFaultBits) + 1, ")");
  stop_in_r(message, origin_of(blamed));
}

}  // namespace cudr::compiler
