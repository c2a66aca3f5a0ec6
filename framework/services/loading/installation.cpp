#include "loading/installation.hpp"

#include <boost/dll/runtime_symbol_info.hpp>

namespace convoy::detail {

std::filesystem::path installationRoot() {
  return std::filesystem::canonical(boost::dll::this_line_location()).parent_path().parent_path();
}

const char* version() { return CONVOY_VERSION; }

}  // namespace convoy::detail
