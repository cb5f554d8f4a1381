#include "bindings/resource.h"

#include <cudr/guard.h>

#include <algorithm>
#include <cstdlib>
#include <typeinfo>
#include <unordered_map>

#include "device/graph.h"
#include "driver/driver.h"
#include "module/raw_modules.h"

namespace cudr::binding {
namespace {

// Neither is ever destroyed: at exit the driver may already be gone.
auto& published = *new std::unordered_multimap<std::uint64_t, Resource*>;
auto& postponed = *new Keepsakes;
int postponements = 0;

bool must_postpone() { return postponements > 0 || Capture::active() != nullptr; }

// An anchor slows the making of a handle, so only those that may come to keep a callback have one.
bool is_anchored(const Type& type) { return type.is(kKeeper) && !type.is(kMemory); }

std::shared_ptr<Resource> owner_of(const Context& context) {
  return Resource::find("CUcontext", reinterpret_cast<std::uintptr_t>(context.get()));
}

RawOrigin origin_of(Handle& handle) {
  const Resource* resource = Resource::of(&handle);
  return resource == nullptr ? RawOrigin{} : RawOrigin{resource->parent(), resource->context()};
}

void offer_origins(DllInfo* /*dll*/) { set_origin_finder(origin_of); }
CUDR_ON_LOAD(offer_origins);

}  // namespace

void Uses::add(const Uses& more) {
  objects.insert(objects.end(), more.objects.begin(), more.objects.end());
  callbacks.insert(callbacks.end(), more.callbacks.begin(), more.callbacks.end());
  on_host |= more.on_host;
}

Kept::Kept(Uses uses, FunctionRef<SEXP()> anchor)
    : objects_(std::make_shared<const Keepsakes>(std::move(uses.objects))) {
  for (const HeldCallback& held : uses.callbacks) {
    callbacks_.emplace_back(held, Protected(anchor()));
  }
}

void Kept::add_to(Uses& uses) const {
  uses.objects.push_back(objects_);
  for (const auto& [callback, link] : callbacks_) {
    if (link.value() != R_NilValue) uses.callbacks.push_back({callback, Root(link.value())});
  }
}

void add_additions(const Handle* handle, Uses& uses) {
  const auto* graph = dynamic_cast<const Graph*>(handle);
  if (graph == nullptr) return;
  for (const auto& [purpose, kept] : graph->additions) {
    static_cast<const Kept*>(kept.get())->add_to(uses);
  }
}

Ownership::~Ownership() {
  if (release_ == nullptr || (context_ != nullptr && !context_->alive())) return;
  std::optional<ContextScope> scope;
  if (context_ != nullptr) scope.emplace(*context_);
  // The CPU device's releases wait by themselves, and a wait would swallow its report of a fault.
  const bool on_cpu =
      cu::library.is_open() && !cu::library.lost_in_fork() && driver().cpu != nullptr;
  if (release_->wait != nullptr && !on_cpu) release_->wait();
  release_->call(value_, detail_);
}

Postponement::Postponement() { ++postponements; }

Postponement::~Postponement() {
  --postponements;
  catch_up();
}

bool Postponement::has_any() { return !postponed.empty(); }

void Postponement::catch_up() {
  if (postponed.empty() || must_postpone()) return;
  for (auto& holdings : std::exchange(postponed, {})) holdings.reset();
}

Resource::Resource(const Type& type, Native native, State state)
    : type_(type), native_(native), state_(state) {}

Resource::~Resource() {
  withdraw();
  if (must_postpone()) postponed.push_back(std::make_shared<Holdings>(std::move(holdings_)));
}

std::shared_ptr<Resource> Resource::find(std::string_view c_type, std::uint64_t value) {
  Resource* best = nullptr;
  for (auto [entry, end] = published.equal_range(value); entry != end; ++entry) {
    Resource* candidate = entry->second;
    if (c_type != candidate->c_type() || !candidate->is_usable()) continue;
    if (best == nullptr || candidate->state_ == State::kOwned) best = candidate;
  }
  return best == nullptr ? nullptr : share(*best);
}

void Resource::release_all(std::string_view c_type) {
  std::vector<std::shared_ptr<Resource>> found;
  for (const auto& [value, resource] : published) {
    if (c_type == resource->c_type()) found.push_back(share(*resource));
  }
  for (const auto& resource : found) {
    resource->holdings_.ownership = nullptr;
    resource->mark_released();
  }
}

std::shared_ptr<Resource> Resource::allocate(std::size_t bytes) {
  const std::shared_ptr<void> memory(std::calloc(std::max<std::size_t>(bytes, 1), 1), std::free);
  if (memory == nullptr) throw std::bad_alloc();
  const Native native{reinterpret_cast<std::uintptr_t>(memory.get()), bytes};
  auto buffer = std::make_shared<Resource>(kHostBuffer, native, State::kOwned);
  buffer->holdings_.memory = memory;
  buffer->publish();
  return buffer;
}

std::string Resource::summary() const {
  constexpr const char* kStates[] = {"borrowed", "owned", "bare", "released"};
  const bool orphaned = state_ != State::kReleased && !is_usable();
  return concat(format_address(native_.value), ", ",
                native_.extent ? format_bytes(static_cast<double>(*native_.extent)) + ", " : "",
                orphaned ? "no longer valid" : kStates[static_cast<int>(state_)]);
}

std::optional<Native> Resource::native(std::string_view c_type) {
  if (c_type != this->c_type()) return std::nullopt;
  require_usable(nullptr);
  return native_;
}

Resource& Resource::owner() {
  Resource* parent = of(holdings_.parent.get());
  // A graph that is being captured comes from a stream, but outlives it.
  const bool is_part =
      state_ == State::kBorrowed && parent != nullptr && !parent->type_.is(kStream);
  return is_part ? parent->owner() : *this;
}

Context* Resource::context() const {
  return context_ == nullptr && of(parent()) != nullptr ? of(parent())->context() : context_.get();
}

SEXP Resource::anchor() {
  Resource& whole = owner();
  auto* graph = dynamic_cast<Graph*>(whole.parent());
  return (graph != nullptr ? graph->anchor : whole.anchor_).get();
}

bool Resource::is_usable() const {
  try {
    require_usable(nullptr);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Resource::require_usable(const Argument* where) const {
  const auto subject = [&] {
    return where == nullptr ? concat("This ", type()) : concat("`", where->text(), "`");
  };
  for (const Resource* link = this; link != nullptr;) {
    if (link->state_ == State::kReleased) {
      const std::string what = link != this       ? concat(" came from a ", link->type(), " that")
                               : where != nullptr ? concat(" is a ", type(), " that")
                                                  : "";
      throw Error({kReleasedError, kArgumentError}, concat(subject(), what, " has been released."));
    }
    if (link->context_ != nullptr && !link->context_->alive()) {
      link->context_->require_alive(subject().c_str());
    }
    Handle* parent = link->holdings_.parent.get();
    if (parent != nullptr && of(parent) == nullptr) parent->native(link->parent_type_);
    link = of(parent);
  }
}

void Resource::publish() {
  if (!std::exchange(published_, true)) published.emplace(native_.value, this);
}

void Resource::withdraw() {
  if (!std::exchange(published_, false)) return;
  auto entry = published.equal_range(native_.value).first;
  while (entry->second != this) ++entry;
  published.erase(entry);
}

void Resource::depend_on(std::shared_ptr<Handle> parent, const char* c_type) {
  holdings_.parent = std::move(parent);
  parent_type_ = c_type;
}

void Resource::depend_on_parent_of(const Resource& peer) {
  depend_on(peer.holdings_.parent, peer.parent_type_);
}

bool Resource::descends_from(const Handle& ancestor) const {
  if (this == &ancestor || parent() == &ancestor) return true;
  return of(parent()) != nullptr && of(parent())->descends_from(ancestor);
}

void Resource::bind_to_current_context() {
  context_ = current_context();
  holdings_.context_owner = owner_of(*context_);
}

void Resource::own(const Release& release, std::uint64_t detail) {
  state_ = State::kOwned;
  holdings_.parent = nullptr;
  holdings_.ownership = std::make_shared<Ownership>(release, native_.value, detail, context_);
}

void Resource::disown() {
  if (holdings_.ownership != nullptr) holdings_.ownership->cancel();
  holdings_.ownership = nullptr;
  state_ = State::kBare;
}

void Resource::hand_over_to(Resource& parent) {
  Resource& heir = parent.owner();
  // R's pointers to this resource hold the anchor that it has had so far.
  const Protected old_anchor(anchor());
  R_SetExternalPtrProtected(old_anchor, heir.anchor());
  Uses uses;
  for (const auto& [purpose, kept] : holdings_.kept) kept.add_to(uses);
  uses.on_host = keeps_host_objects_;
  heir.keep(new_purpose(), std::move(uses));
  holdings_.kept.clear();
  disown();
  state_ = State::kBorrowed;
  depend_on(share(parent), parent.c_type());
}

void Resource::mark_released() {
  disown();
  state_ = State::kReleased;
  withdraw();
  const Holdings dropped = std::exchange(holdings_, {});
}

bool Resource::release_when_unpinned() {
  if (holdings_.ownership.use_count() < 2) return false;
  holdings_.ownership = nullptr;
  mark_released();
  return true;
}

Resource::Purpose Resource::new_purpose() {
  static std::uint64_t last = 0;
  return {nullptr, ++last};
}

void Resource::keep(Purpose purpose, Uses uses) {
  // A handle that another package made may have no anchor.
  if (!is_anchored(type_)) uses.objects.push_back(std::make_shared<Callbacks>(uses.callbacks));
  keeps_host_objects_ |= uses.on_host;
  holdings_.kept.insert_or_assign(purpose, Kept(std::move(uses), [&] { return anchor(); }));
}

void Resource::add_uses(Uses& uses) {
  uses.objects.push_back(shared_from_this());
  const Holdings& owned = owner().holdings_;
  // Sharing the ownership keeps host memory valid even if the user frees it.
  if (is_host(c_type())) uses.objects.push_back(owned.ownership);
  // A graph's copies go on using what it held when they were made.
  if (type_.is(kPeers)) return;
  for (const auto& [purpose, kept] : owned.kept) kept.add_to(uses);
  add_additions(owned.parent.get(), uses);
}

void Resource::attach(const Release& release, std::uint64_t value, std::uint64_t detail,
                      bool scoped) {
  holdings_.attachments.push_back(
      std::make_unique<Ownership>(release, value, detail, scoped ? current_context() : nullptr));
}

void Resource::detach(std::uint64_t first, std::uint64_t bytes) {
  auto& attachments = holdings_.attachments;
  for (auto& attachment : attachments) {
    if (attachment->value() - first >= bytes) continue;
    attachment->cancel();
    attachment = nullptr;
  }
  attachments.erase(std::remove(attachments.begin(), attachments.end(), nullptr),
                    attachments.end());
}

SEXP wrap_resource(const std::shared_ptr<Resource>& resource) {
  return wrap_handle(resource,
                     is_anchored(resource->description()) ? resource->anchor() : R_NilValue);
}

}  // namespace cudr::binding
