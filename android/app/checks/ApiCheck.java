package checks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds what compiles and passes tests, yet fails on a phone: {@code ApiCheck LIST CLASSES}.
 * The compiler cannot, since the framework jar holds hidden members and those of later versions.
 */
public final class ApiCheck {
    private static final int MIN_LEVEL = 30;
    private static final String SHELL_PACKAGE = "app/phoned/companion/shell/";
    /** No member is hidden from the shell user, so the list does not bind this package. {@link HiddenCheck} does. */
    private static final String DISPLAY_PACKAGE = SHELL_PACKAGE + "display/";

    /** For each member, its API level, or "shell". */
    private final Map<String, String> allowed = new HashMap<>();
    private final Map<String, ClassNode> classes;
    private final Set<String> faults = new TreeSet<>();

    private ApiCheck(Path list, Path folder) throws IOException {
        for (String line : Files.readAllLines(list)) {
            if (!line.isEmpty() && !line.startsWith("#")) {
                String[] columns = line.split(" ");
                allowed.put(columns[1], columns[0]);
            }
        }
        classes = readClasses(folder);
    }

    static Map<String, ClassNode> readClasses(Path folder) throws IOException {
        Map<String, ClassNode> classes = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                ClassNode type = new ClassNode();
                new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.SKIP_DEBUG);
                classes.put(type.name, type);
            }
        }
        return classes;
    }

    public static void main(String[] arguments) throws IOException {
        ApiCheck check = new ApiCheck(Path.of(arguments[0]), Path.of(arguments[1]));
        check.classes.values().forEach(check::checkClass);
        check.faults.forEach(System.err::println);
        System.exit(check.faults.isEmpty() ? 0 : 1);
    }

    private void checkClass(ClassNode type) {
        useType(type, type.superName, MIN_LEVEL);
        type.interfaces.forEach(name -> useType(type, name, MIN_LEVEL));
        for (MethodNode method : type.methods) {
            method.tryCatchBlocks.forEach(block -> useType(type, block.type, MIN_LEVEL));
            guaranteedLevels(method).forEach((instruction, level) -> checkInstruction(type, instruction, level));
        }
    }

    private void checkInstruction(ClassNode user, AbstractInsnNode instruction, int level) {
        if (instruction instanceof InvokeDynamicInsnNode) {
            faults.add(user.name + ": a lambda or method reference, which dx leaves as an invoke-custom");
        } else if (instruction instanceof MethodInsnNode call) {
            useMember(user, call.owner, call.name + call.desc, level);
        } else if (instruction instanceof FieldInsnNode field) {
            useMember(user, field.owner, field.name, level);
        } else if (instruction instanceof TypeInsnNode type) {
            useType(user, type.desc, level);
        } else if (instruction instanceof LdcInsnNode constant && constant.cst instanceof Type type) {
            useType(user, type.getInternalName(), level);
        }
    }

    private void useType(ClassNode user, String name, int level) {
        if (name != null && !name.startsWith("[") && !classes.containsKey(name)) {
            use(user, name, level);
        }
    }

    /** A member that one of the app's classes inherits counts as its superclass's. */
    private void useMember(ClassNode user, String owner, String member, int level) {
        ClassNode own = classes.get(owner);
        if (owner.startsWith(DISPLAY_PACKAGE) && !user.name.startsWith(SHELL_PACKAGE)) {
            faults.add(user.name + ": only the shell may use " + owner);
        } else if (own == null) {
            use(user, (owner.startsWith("[") ? "java/lang/Object" : owner) + "." + member, level);
        } else if (own.methods.stream().noneMatch(method -> member.equals(method.name + method.desc))
                && own.fields.stream().noneMatch(field -> member.equals(field.name))) {
            useMember(user, own.superName, member, level);
        }
    }

    private void use(ClassNode user, String api, int level) {
        if (user.name.startsWith(DISPLAY_PACKAGE)) {
            return;
        }
        String needed = allowed.get(api);
        if (needed == null) {
            faults.add(user.name + ": not listed as public API: " + api);
        } else if ("shell".equals(needed)) {
            if (!user.name.startsWith(SHELL_PACKAGE)) {
                faults.add(user.name + ": reflection outside the shell reader: " + api);
            }
        } else if (Integer.parseInt(needed) > level) {
            faults.add(user.name + ": needs a guard for API " + needed + ": " + api);
        }
    }

    /** For each instruction, the lowest API level on which some path through the method reaches it. */
    static Map<AbstractInsnNode, Integer> guaranteedLevels(MethodNode method) {
        Map<AbstractInsnNode, Integer> levels = new HashMap<>();
        Deque<Step> pending = new ArrayDeque<>(List.of(new Step(method.instructions.getFirst(), MIN_LEVEL)));
        while (!pending.isEmpty()) {
            Step step = pending.pop();
            if (step.to() != null && step.level() < levels.getOrDefault(step.to(), Integer.MAX_VALUE)) {
                levels.put(step.to(), step.level());
                pending.addAll(stepsFrom(step.to(), step.level()));
                int index = method.instructions.indexOf(step.to());
                for (TryCatchBlockNode block : method.tryCatchBlocks) {
                    if (method.instructions.indexOf(block.start) <= index
                            && index < method.instructions.indexOf(block.end)) {
                        pending.add(new Step(block.handler, step.level()));
                    }
                }
            }
        }
        return levels;
    }

    private static List<Step> stepsFrom(AbstractInsnNode instruction, int level) {
        List<Step> steps = new ArrayList<>();
        int opcode = instruction.getOpcode();
        if (instruction instanceof JumpInsnNode jump) {
            int guarded = Math.max(level, levelComparedBy(jump));
            steps.add(new Step(jump.label, opcode == Opcodes.IF_ICMPGE ? guarded : level));
            if (opcode != Opcodes.GOTO) {
                steps.add(new Step(jump.getNext(), opcode == Opcodes.IF_ICMPLT ? guarded : level));
            }
        } else if (instruction instanceof TableSwitchInsnNode table) {
            table.labels.forEach(label -> steps.add(new Step(label, level)));
            steps.add(new Step(table.dflt, level));
        } else if (instruction instanceof LookupSwitchInsnNode lookup) {
            lookup.labels.forEach(label -> steps.add(new Step(label, level)));
            steps.add(new Step(lookup.dflt, level));
        } else if (opcode != Opcodes.ATHROW && (opcode < Opcodes.IRETURN || opcode > Opcodes.RETURN)) {
            steps.add(new Step(instruction.getNext(), level));
        }
        return steps;
    }

    /** N if the jump compares {@code SDK_INT} with N, else zero. */
    private static int levelComparedBy(JumpInsnNode jump) {
        return jump.getPrevious() instanceof IntInsnNode constant
                && constant.getPrevious() instanceof FieldInsnNode field
                && "android/os/Build$VERSION.SDK_INT".equals(field.owner + "." + field.name)
                ? constant.operand : 0;
    }

    private record Step(AbstractInsnNode to, int level) {}
}
