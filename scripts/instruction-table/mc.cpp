// A Node addon that lets the generator question the MC layer of LLVM 22's AMDGPU target.
// It holds no logic of its own: mc.ts documents each function.
#include <csetjmp>
#include <csignal>
#include <node_api.h>

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCParsedAsmOperand.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

// The static libraries export these, but no public header declares them.
namespace llvm {
struct AMDGPUInstPrinter {
  static const char *getRegisterName(MCRegister);
};
} // namespace llvm
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t opcode, int16_t index);
bool getMAIIsDGEMM(unsigned opcode);
bool getMAIIsGFX940XDL(unsigned opcode);
bool getWMMAIsXDL(unsigned opcode);
struct MIMGBaseOpcodeInfo;
struct MIMGDimInfo;
const MIMGBaseOpcodeInfo *getMIMGBaseOpcode(unsigned opcode);
const MIMGDimInfo *getMIMGDimInfoByEncoding(uint8_t dim);
unsigned getAddrSizeMIMGOp(const MIMGBaseOpcodeInfo *, const MIMGDimInfo *, bool a16, bool hasG16);
} // namespace llvm::AMDGPU

namespace {

const Triple triple("amdgcn-amd-amdhsa");
const MCTargetOptions options;
const Target *target;
MCRegisterInfo *registers;
MCAsmInfo *asmInfo;
MCInstrInfo *instructions;
MCSubtargetInfo *subtarget;
MCContext *context;
MCCodeEmitter *emitter;
MCDisassembler *disassembler;
MCInstPrinter *printer;

// LLVM crashes on some words, valid ones among them.
sigjmp_buf recovery;
volatile bool guarded = false;

void recover(int number) {
  if (guarded) siglongjmp(recovery, 1);
  signal(number, SIG_DFL);
}

template <class Work> bool survives(Work work) {
  if (sigsetjmp(recovery, 0) != 0) return guarded = false;
  guarded = true;
  work();
  guarded = false;
  return true;
}

struct Call {
  napi_env env;
  napi_value arguments[3];

  int64_t number(int at) {
    int64_t value;
    napi_get_value_int64(env, arguments[at], &value);
    return value;
  }
  std::string string(int at) {
    char text[512];
    napi_get_value_string_utf8(env, arguments[at], text, sizeof text, nullptr);
    return text;
  }
  template <class Element> MutableArrayRef<Element> array(int at) {
    size_t length;
    void *data;
    napi_get_typedarray_info(env, arguments[at], nullptr, &length, &data, nullptr, nullptr);
    return {static_cast<Element *>(data), length};
  }
  napi_value give(int64_t value) {
    napi_value result;
    napi_create_int64(env, value, &result);
    return result;
  }
  napi_value give(StringRef text) {
    napi_value result;
    napi_create_string_latin1(env, text.data(), text.size(), &result);
    return result;
  }
  napi_value giveJson(const json::Value &value) {
    std::string text;
    raw_string_ostream(text) << value;
    return give(text);
  }
};

napi_value selectChip(Call call) {
  subtarget = target->createMCSubtargetInfo(triple, call.string(0), call.string(1));
  registers = target->createMCRegInfo(triple);
  context = new MCContext(triple, asmInfo, registers, subtarget);
  context->setDiagnosticHandler([](auto &&...) {});
  context->setObjectFileInfo(target->createMCObjectFileInfo(*context, false));
  emitter = target->createMCCodeEmitter(*instructions, *context);
  disassembler = target->createMCDisassembler(*subtarget, *context);
  printer = target->createMCInstPrinter(triple, 0, *asmInfo, *instructions, *registers);
  return call.give(instructions->getNumOpcodes());
}

json::Array registerNames(ArrayRef<MCPhysReg> list) {
  json::Array names;
  for (MCPhysReg reg : list) names.push_back(registers->getName(reg));
  return names;
}

napi_value describe(Call call) {
  unsigned opcode = call.number(0);
  const MCInstrDesc &desc = instructions->get(opcode);
  StringRef name = instructions->getName(opcode);
  if (desc.isPseudo()) return call.giveJson(json::Object{{"name", name}});
  json::Array operands;
  for (unsigned at = 0; at < desc.getNumOperands(); at++) {
    const MCOperandInfo &operand = desc.operands()[at];
    operands.push_back(json::Object{{"role", int(AMDGPU::getOperandIdxName(opcode, at))},
                                    {"type", operand.OperandType},
                                    {"tiedTo", desc.getOperandConstraint(at, MCOI::TIED_TO)}});
  }
  MCInst inst;
  inst.setOpcode(opcode);
  const char *mnemonic = printer->getMnemonic(inst).first;
  return call.giveJson(json::Object{
      {"name", name},
      {"mnemonic", mnemonic ? mnemonic : ""},
      {"size", desc.getSize()},
      {"definitions", desc.getNumDefs()},
      {"flags", std::to_string(desc.TSFlags)},
      {"loads", desc.mayLoad()},
      {"stores", desc.mayStore()},
      {"operands", std::move(operands)},
      {"reads", registerNames(desc.implicit_uses())},
      {"writes", registerNames(desc.implicit_defs())},
  });
}

napi_value matrixKind(Call call) {
  unsigned opcode = call.number(0);
  if (AMDGPU::getMAIIsDGEMM(opcode)) return call.give("dgemm");
  return call.give(AMDGPU::getMAIIsGFX940XDL(opcode) || AMDGPU::getWMMAIsXDL(opcode) ? "xdl" : "");
}

napi_value imageAddressWidth(Call call) {
  return call.give(AMDGPU::getAddrSizeMIMGOp(AMDGPU::getMIMGBaseOpcode(call.number(0)),
                                             AMDGPU::getMIMGDimInfoByEncoding(call.number(1)),
                                             call.number(2), subtarget->checkFeatures("+g16")));
}

napi_value latency(Call call) {
  const MCSchedModel &model = subtarget->getSchedModel();
  const MCSchedClassDesc *row =
      model.getSchedClassDesc(instructions->get(call.number(0)).getSchedClass());
  bool known = row->isValid() && !row->isVariant();
  return call.give(known ? MCSchedModel::computeInstrLatency(*subtarget, *row) : 0);
}

napi_value operandClass(Call call) {
  unsigned mode = subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  const MCOperandInfo &operand = instructions->get(call.number(0)).operands()[call.number(1)];
  return call.give(instructions->getOpRegClassID(operand, mode));
}

napi_value registerClass(Call call) {
  const MCRegisterClass &members = registers->getRegClass(call.number(0));
  json::Array list;
  for (MCPhysReg reg : members)
    list.push_back(json::Array{reg, AMDGPUInstPrinter::getRegisterName(reg)});
  return call.giveJson(json::Object{{"name", registers->getRegClassName(&members)},
                                    {"bits", members.getSizeInBits()},
                                    {"members", std::move(list)}});
}

napi_value registerNumber(Call call) {
  std::string name = call.string(0);
  for (unsigned reg = 1; reg < registers->getNumRegs(); reg++)
    if (name == registers->getName(reg)) return call.give(reg);
  return call.give(0);
}

napi_value encode(Call call) {
  MCInst inst;
  inst.setOpcode(call.number(0));
  for (double value : call.array<double>(1))
    inst.addOperand(value < 0 ? MCOperand::createReg(-value) : MCOperand::createImm(value));
  SmallVector<char, 32> bytes;
  SmallVector<MCFixup, 2> fixups;
  if (!survives([&] { emitter->encodeInstruction(inst, bytes, fixups, *subtarget); }))
    return call.give(0);
  MutableArrayRef<uint8_t> out = call.array<uint8_t>(2);
  std::copy_n(bytes.begin(), std::min(bytes.size(), out.size()), out.begin());
  return call.give(bytes.size());
}

MCInst decoded;

napi_value decode(Call call) {
  uint64_t size = 0;
  auto status = MCDisassembler::Fail;
  decoded = MCInst();
  ArrayRef<uint8_t> bytes = call.array<uint8_t>(0);
  if (!survives([&] { status = disassembler->getInstruction(decoded, size, bytes, 0, nulls()); }))
    return call.give(-2);
  return call.give(status == MCDisassembler::Fail ? -1 : int64_t(decoded.getOpcode() * 32 + size));
}

napi_value print(Call call) {
  SmallString<256> text;
  raw_svector_ostream out(text);
  bool whole = survives([&] { printer->printInst(&decoded, 0, "", *subtarget, out); });
  return call.give(whole ? text.str().trim() : "");
}

// The parser replaces an alias before it reads any operand, so a bare mnemonic shows the result.
napi_value resolveAlias(Call call) {
  static const MCSubtargetInfo *owner;
  static MCTargetAsmParser *parser;
  if (owner != subtarget) {
    auto *sources = new SourceMgr;
    sources->AddNewSourceBuffer(MemoryBuffer::getMemBuffer("\n"), SMLoc());
    MCAsmParser *generic =
        createMCAsmParser(*sources, *context, *createNullStreamer(*context), *asmInfo);
    parser = target->createMCAsmParser(*subtarget, *generic, *instructions, options);
    generic->setTargetParser(*parser);
    owner = subtarget;
  }
  parser->getParser().getLexer().setBuffer("\n");
  parser->getParser().Lex();
  std::string name = call.string(0), text;
  ParseInstructionInfo info;
  SmallVector<std::unique_ptr<MCParsedAsmOperand>, 2> operands;
  parser->parseInstruction(info, name, SMLoc(), operands);
  raw_string_ostream out(text);
  if (!operands.empty()) operands[0]->print(out, *asmInfo);
  return call.give(StringRef(text).trim('\''));
}

template <napi_value (*function)(Call)> void offer(napi_env env, napi_value to, const char *name) {
  auto callback = [](napi_env env, napi_callback_info info) {
    Call call{env, {}};
    size_t count = 3;
    napi_get_cb_info(env, info, &count, call.arguments, nullptr, nullptr);
    return function(call);
  };
  napi_value value;
  napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, nullptr, &value);
  napi_set_named_property(env, to, name, value);
}

} // namespace

NAPI_MODULE_INIT() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  LLVMInitializeAMDGPUAsmParser();
  std::string error;
  target = TargetRegistry::lookupTarget(triple, error);
  asmInfo = target->createMCAsmInfo(*target->createMCRegInfo(triple), triple, options);
  instructions = target->createMCInstrInfo();

  struct sigaction action = {};
  action.sa_handler = recover;
  action.sa_flags = SA_NODEFER;
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT}) sigaction(number, &action, nullptr);

  offer<selectChip>(env, exports, "selectChip");
  offer<describe>(env, exports, "describe");
  offer<matrixKind>(env, exports, "matrixKind");
  offer<imageAddressWidth>(env, exports, "imageAddressWidth");
  offer<latency>(env, exports, "latency");
  offer<operandClass>(env, exports, "operandClass");
  offer<registerClass>(env, exports, "registerClass");
  offer<registerNumber>(env, exports, "registerNumber");
  offer<encode>(env, exports, "encode");
  offer<decode>(env, exports, "decode");
  offer<print>(env, exports, "print");
  offer<resolveAlias>(env, exports, "resolveAlias");
  return exports;
}
