#pragma once

#include "fault/campaign.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace atomc::fault {

void printReport(llvm::raw_ostream &out, const Subject &subject, const Campaign &campaign);
llvm::json::Object toJson(const Subject &subject, const Campaign &campaign);

} // namespace atomc::fault
