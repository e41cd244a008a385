// The example, among networks whose names are markup.
import "./setup_networks";
import "../../../examples/setup-page/main";
