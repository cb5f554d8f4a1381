// From C types to the forms that they take in R.
#pragma once

#include "classify/plan.h"
#include "map/type_map.h"

namespace cudr::gen {

inline constexpr size_t kPointerSize = 8;

// Neither a rule nor the map says how to pass something. The routine is reported, not bound.
struct Unexplained {
  std::string reason;
};

// A member of a record or a parameter, with what the map says of it.
struct Candidate {
  Member member;
  Notes notes;
  // For the fields of an unnamed record: what the map says of the record that holds it.
  Notes owner;
  Strings owner_names;
  std::string path;
  // Whether its tag is a sibling, as for the members of an anonymous union.
  bool follows_tag = false;
};

// The tag and the typedefs of every record and enum. The first is the one that users see.
std::map<const Type*, Strings> names_of_types(const Header& header);

class Forms {
 public:
  Forms(const Header& header, const TypeMap& map, Plan& plan);

  const Header& header() const { return header_; }
  bool is_named_in_map(const Routine& routine) const;

  // For a type that is passed by value.
  const Form& of(const Type& type);
  // Likewise, for the type of a member or of what it points to.
  const Form& of(const Type& type, const Candidate& candidate);
  // The form that `key` of the notes names.
  const Form& named(const Notes& notes, const std::string& key = "type");
  const Form& builtin(const std::string& id);
  // Null unless the type is a handle.
  const Form* handle(const Type& type);
  // Null unless the map names the flags that this routine or record takes.
  const Form* flags(const Strings& owners, const Type& type);
  // A table of the forms that a void* takes, for each enumerator of `selector`.
  const Form& cases(const Notes& notes, const Form& selector, const std::string& direction);
  // A table of options, for the enumerators of `keys`.
  const Form& options(const Notes& notes, const Form& keys);
  std::vector<Enumerator> enumerators_matching(const Notes& notes, const std::string& key) const;

 private:
  const Form* find(const std::string& id) const;
  // Gives the form that already has this id, if any does.
  Form& add(Form form);
  Form& add(const std::string& id, const std::string& kind, const std::string& name, size_t size);
  const Form& add_bytes(size_t size);
  const Form& add_chars(size_t size);
  const Form& add_handle(const std::string& name, size_t size);
  const Form& add_enum(const Type& type);
  const Form& add_array(const Form& element, size_t length, const Notes& notes = {});
  const Form& add_record(const Type& type, const Strings& names, const Notes& notes,
                         const std::string& path);
  const Form& add_callback(const Type& function, const std::string& name);
  Notes cases_table(const Notes& notes) const;

  const Header& header_;
  const TypeMap& map_;
  Plan& plan_;
  std::map<const Type*, Strings> names_;
  std::set<const Type*> open_records_;
};

// The parameters of `routine`, or with none the fields of a record.
std::vector<Slot> classify_members(Forms& forms, std::vector<Candidate> members,
                                   const Routine* routine);
std::vector<Slot> classify_fields(Forms& forms, const Type& record, const Strings& names,
                                  const Notes& notes, const std::string& path);
std::vector<Slot> classify_callback(Forms& forms, const Type& function);

}  // namespace cudr::gen
