// Statements, storage and the kernel that holds them.
#pragma once

#include <deque>
#include <set>

#include "../../../inst/cuda/cudr/report.h"
#include "compiler/ir/expr.h"
#include "compiler/syntax/tree.h"

namespace cudr::compiler {

struct Storage {
  enum class Space : unsigned char {
    kInput,      // an array that the launch is given
    kOutput,     // an array that the launch makes
    kRegisters,  // a short vector of one thread
    kScratch,    // a long vector of one thread
    kShared,     // a vector of one block
    kTable,      // constants that are written in the code
    kLog,        // values appended, with the order in which R would append them
  };

  std::string name;
  Type type = Type::kDouble;
  Type first_type = Type::kDouble;  // before stores widened it
  Space space = Space::kInput;
  int input = -1;
  Expr capacity;                // uniform
  std::vector<Expr> dims;       // of an output
  bool written = false;         // by the program, as opposed to being filled once
  bool is_constant = false;     // an input that travels with the arguments, in constant memory
  bool may_gain_na = false;     // an integer increment may be NA
  bool starts_at_zero = false;  // an output that the kernel need not fill
  bool is_total = false;        // whole vectors are added to it
  bool is_per_thread = false;   // scratch of which each thread of a team has its own
  int registers = 0;
  std::vector<double> table;
  int flag = -1;  // set by a store that promotes an input to `type`

  // Whether other threads can reach it.
  bool is_public() const { return space == Space::kInput || space == Space::kShared; }
  bool is_local() const { return space == Space::kRegisters || space == Space::kScratch; }
};

// One place where the program reads or writes memory that other iterations can reach.
struct Access {
  // Updates of one of the last three kinds may be made in any order.
  enum class Kind : unsigned char { kRead, kWrite, kIncrement, kRaise, kLower };
  Kind kind;
  Storage* storage;
  Expr position;
  const Node* node;
  int team;  // the gpu_threads() loop that it lies in, or -1
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : unsigned char {
    kDefine,    // variable = values[0], for good
    kDeclare,   // variable, of the class `name` if that is given
    kAssign,    // variable = values[0]
    kStore,     // values[0], a load, gets values[1]
    kIncrease,  // values[0], a load from a local vector, grows by values[1]
    kRun,       // values[0], for its effect
    kFail,      // with the fault `number`
    kBarrier,   // for the threads of a block
    kAccess,    // the race check of access `number`, at values[0]; fault values[1]
    kUpdate,    // access `number` of values[0] with values[1]; fault values[2] if an integer
                // overflows
    kIf,        // values[0], body, otherwise
    kFor,       // variable from 0 to below values[0], which is at most `number` if that is set
    kShare,     // the same, with the iterations dealt among the threads of a block or a team
    kGoOn,      // while values[0], raising variable after each turn
    kForever,   // body, at most `number` times if that is set
    kBreak,
    kContinue,
    kSplice,  // body, which may be filled in later
    kScope,   // body, which a kLeave with the same number leaves; it is that of the helper `name`
    kLeave,
    kRemark,  // the helper `name` starts here
  };

  Kind kind = Kind::kRun;
  const Variable* variable = nullptr;
  std::vector<Expr> values{};
  std::shared_ptr<Block> body{};
  std::shared_ptr<Block> otherwise{};
  int number = 0;
  std::string name{};
  // Of a loop in a kernel that runs in slices: what a turn takes of the budget, and whether a
  // thread may pause before one.
  Expr cost{};
  bool pauses = false;
  bool has_own_cells = false;  // it is known that no two turns of this loop write one element
  bool is_atomic = false;      // other threads may increase the element too
  // For messages: the call that it is a part of.
  const Node* site = nullptr;
  // If it is a step of a function that finds its result by trials, such as uniroot(), that
  // function's name. Such steps have no derivative.
  const char* search = nullptr;
};

struct Fault {
  // R raises this error itself; otherwise R would go on, but the kernel cannot follow it.
  bool in_r;
  // A character from 1 to 3 stands for the next detail: a logical, an integer or a double.
  std::string message;
  const Node* node;
  bool names_iteration = false;
  bool wants_room = false;  // a launch with more room may get past it
};

// What the kernel assumed of its inputs: `value` is true, or is whole and within [low, high].
struct Guard {
  Expr value;
  Expr low;
  Expr high;
};

struct Counter {
  const Variable* variable;
  Expr count;
  const Variable* element = nullptr;  // of the vector that the loop runs over
};

// Loops whose iterations run at once: the grid, or a nest of gpu_threads() loops.
struct Team {
  std::vector<Counter> counters;  // the outermost first
  bool promised = false;          // by gpu_independent()
};

struct Reduction {
  std::string name;
  std::string reducer;  // a class in cudr/reduce.cuh, or empty for the count of a log
  Type type = Type::kDouble;
  int flag = -1;  // set once a value has reached it; -1 if that is certain
  const Variable* variable = nullptr;
  Expr initial{};
  // Made by && or || from an operand that can warn, and that R stops evaluating.
  const Node* short_circuit = nullptr;
  int imaginary = -1;      // of a complex total: the reduction that has that part
  bool is_matrix = false;  // 1 by 1, as a sum of products by %*% is
};

// What a loop does with a name that it assigns.
struct Effect {
  enum class Kind : unsigned char { kPrivate, kLost, kWritten, kReduced, kAppended };
  Kind kind;
  std::string name;
  int reduction = -1;
  Storage* storage = nullptr;
  std::string how{};
  bool may_be_function = false;
  int axis = -1;  // if set, the effect is on the variable's names along that axis
};

// Where each iteration of lapply() leaves its result, or one field of that.
struct Collected {
  enum class Kind : unsigned char { kNull, kString, kText, kData, kList };

  Kind kind = Kind::kNull;
  std::string tag;
  std::string text;  // a string, or the R function that makes a list's value from its fields
  int input = -1;    // what that function gets as well
  std::vector<Collected> fields;
  Storage* presence = nullptr;  // if set, the result is NULL where this is 0
  // Each iteration has an equal share of these.
  Storage* values = nullptr;
  Storage* extents = nullptr;    // its length, and then its dims
  std::vector<Storage*> labels;  // codes for each axis, or null
  std::vector<std::string> names;
};

// An assignment that R makes after the loop, for each iteration that came to it.
struct Replay {
  std::string name;
  const Node* assignment;
  std::vector<const Node*> parts{};  // the code whose values the iterations keep
  Collected values{};
};

// A kernel's code as the passes leave it.
struct Program {
  // How threads take the grid's iterations.
  enum class Grid : unsigned char {
    kOneEach,
    kStrided,  // along each axis
    kBatched,  // kBatch at a time, whose loads come first
    kTiled,    // kBatch neighbours along the last axis
    kFlat,     // in one loop over them all
    kBlocks,   // a block for each
  };
  // The number of the kLeave by which a thread pauses.
  static constexpr int kPaused = -1;

  std::vector<Counter> counters;
  Block body;
  Grid grid = Grid::kStrided;
  // For x, y and z, which of the counters runs along it.
  std::vector<int> axes;
  // The threads that run one iteration. With more than a block, all the grid's take each in turn.
  int lanes = 1;
  Exprs shared_counts;  // of the loops that they share, where the host knows them
  int team_words = 0;   // the most that a block passes to the others at one barrier
  bool is_sliced = false;
  Expr cost;           // of an iteration, less that of its loops that have their own
  int kept_words = 0;  // by a thread that pauses within an iteration

  bool is_one_team() const { return lanes > kTeamBlock; }
  // Whether the whole launch needs only one copy of the scratch.
  bool has_one_copy(const Storage& scratch) const {
    const auto is_single = [](const Counter& counter) { return counter.count->is_constant(1); };
    return !scratch.is_per_thread && grid != Grid::kBlocks &&
           (is_one_team() || std::all_of(counters.begin(), counters.end(), is_single));
  }
};

struct Kernel {
  std::string name;
  // Why the translation was given up, if it was. The guards say for which inputs.
  std::string refusal;
  Team grid;
  bool by_blocks = false;  // each iteration of the grid is a whole block
  std::vector<Team> teams;
  Block body;
  Program program;
  // One thread runs it once the reductions have their results, which the host then does not read.
  Block conclusion;

  std::deque<Variable> variables;
  std::deque<Storage> storages;
  std::vector<std::string> input_names;
  std::vector<const Variable*> derived;  // computed by the host and passed in
  std::vector<Guard> guards;
  std::vector<Access> accesses;
  std::vector<Fault> faults;
  std::vector<Tree> rewritten;                        // code that faults may quote
  std::vector<std::pair<int, std::string>> warnings;  // the flag and message of each warning()
  std::deque<Reduction> reductions;
  std::vector<Effect> effects;
  std::set<std::string> headers;
  std::vector<std::string> row_names;   // of the result of sapply()
  std::vector<std::string> tags;        // see translate/labels.h
  std::vector<Storage*> result_labels;  // codes for each axis of one result of sapply(), or null
  Storage* result = nullptr;
  Storage* side_result = nullptr;
  Collected collected;
  std::vector<Replay> replays;
  // The input that bounds the vectors whose lengths have no bound at the launch, or -1.
  int room = -1;
  // The lengths of the vectors and loops that one thread works through.
  std::vector<Expr> serial_lengths;
  bool is_streaming = false;  // whole-vector code
  bool has_serial_loops = false;
  bool has_carried_loops = false;  // serial loops that may not be able to run in parallel
  bool draws = false;
  // Some value is complex here, but real in R on some paths.
  bool widens_to_complex = false;
  // A handler would take any warning, so R must run the loop if there is one.
  bool stops_at_warnings = false;
};

// Of the whole grid, as a uniform double.
Expr iterations_in(const Kernel& kernel);
// A variable that the host computes.
Expr parameter(Kernel& kernel, const std::string& name, const Expr& x);
// Of an input, an extent or a variable.
std::string name_of(const Term& x, const Kernel& kernel);

}  // namespace cudr::compiler
